package db

import (
	"context"
	"database/sql"

	sqlite3 "modernc.org/sqlite/lib"

	"tracker/migrations"
	"tracker/runner/support/mistake"
)

// SQLite's header holds these marks, and the format as its user_version.
const (
	applicationID = 0x54524b52 // "TRKR"
	exportID      = 0x54524b58 // "TRKX"
)

var newestFormat = len(migrations.Scripts())

type rowQuerier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// format returns the file's format, which is 0 while it is empty, or refuses the file.
func (d *DB) format(ctx context.Context, q rowQuerier) (int, error) {
	var id, format, tables int
	err := q.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &format, &tables)
	switch {
	case hasCode(err, sqlite3.SQLITE_NOTADB):
		return 0, d.foreign()
	case err != nil, id == 0 && format == 0 && tables == 0:
		return 0, err
	case id == exportID:
		return 0, mistake.Errorf("%s is an export, not a tracker database: read it with any SQLite client, "+
			"or name the working database with --db", d.name)
	case id != applicationID || format < 1:
		return 0, d.foreign()
	case format > newestFormat:
		return 0, mistake.Errorf("%s is from a newer release of tracker (format %d; this one reads up to %d): "+
			"upgrade tracker to use it", d.name, format, newestFormat)
	}
	return format, nil
}

func (d *DB) foreign() error {
	return mistake.Errorf("%s is not a tracker database, and was left as it is: name another with --db", d.name)
}
