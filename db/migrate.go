package db

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"

	"tracker/migrations"
	"tracker/runner/support/mistake"
)

// migrationSteps is the work that SQL cannot do, by the format that it leads to. The steps run after
// every script and in their transaction, so they see the newest schema, as the rest of the package does.
// Scripts and steps may read the bulkTables, but not change them in an upgradedCopy.
var migrationSteps = map[int][]func(context.Context, *sql.Tx) error{
	2: {separateDataNotes, settleOldRuns},
	3: {relogOutsideRuns},
}

// migrate brings the file to the newest format, in one transaction.
func (d *DB) migrate(ctx context.Context, pool *sql.DB) error {
	format, err := d.format(ctx, pool)
	if err != nil || format == newestFormat {
		return err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if format == 0 {
		// Incremental vacuuming gives space back without needing room for a second copy.
		settings := `PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL;`
		if !d.shared {
			settings += `PRAGMA journal_mode = WAL`
		}
		if _, err := conn.ExecContext(ctx, settings); err != nil {
			return err
		}
	}
	return transact(conn, func(tx *sql.Tx) error {
		// Another process may have got here first.
		format, err := d.format(ctx, tx)
		if err != nil || format == newestFormat {
			return err
		}
		if format > 0 {
			if err := d.refuseOlderOwners(tx); err != nil {
				return err
			}
		}
		if err := upgrade(ctx, tx, format); err != nil {
			return err
		}
		if err := freeSomePages(tx); err != nil { // those of the tables that were made anew
			return err
		}
		_, err = tx.Exec(fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = %d;
			UPDATE changes SET count = count + 1`, applicationID, newestFormat))
		return err
	})
}

// refuseOlderOwners keeps the format from changing under a process that knows only the old one.
func (d *DB) refuseOlderOwners(tx *sql.Tx) error {
	owners, err := d.owners(tx)
	for _, o := range owners {
		if o.alive {
			return mistake.Errorf("an older release of tracker is running a grid into %s, so the file cannot be upgraded yet: "+
				"let that finish or stop it, then repeat this command, or name another database with --db", d.name)
		}
	}
	return err
}

// upgrade takes the tables from a format to the newest.
func upgrade(ctx context.Context, tx *sql.Tx, from int) error {
	if err := runScripts(tx, migrations.Scripts()[from:]); err != nil {
		return err
	}
	for format := from + 1; format <= newestFormat; format++ {
		for _, step := range migrationSteps[format] {
			if err := step(ctx, tx); err != nil {
				return err
			}
		}
	}
	return nil
}

func runScripts(tx *sql.Tx, scripts []string) error {
	for _, script := range scripts {
		if _, err := tx.Exec(script); err != nil {
			return err
		}
	}
	return nil
}

// separateDataNotes splits format 1's one list of notes, by how those on the optimum began.
func separateDataNotes(_ context.Context, tx *sql.Tx) error {
	onOptimum := regexp.MustCompile(`^(Some columns are collinear|An eigenvalue is 0|The data is (partly )?separable|` +
		`Some zero counts can|The Poisson loss has|The solver could not certify|If several points minimise)`)
	problems, err := selectProblems(tx, ownDescription, "problems p")
	if err != nil {
		return err
	}
	for _, p := range problems {
		var notes, dataNotes []string
		for _, note := range p.Notes {
			if onOptimum.MatchString(note) {
				notes = append(notes, note)
			} else {
				dataNotes = append(dataNotes, note)
			}
		}
		_, err := tx.Exec(`UPDATE problems SET notes = ?2, data_notes = ?3 WHERE id = ?1;
			UPDATE experiment_problems SET data_notes = ?3 WHERE problem_id = ?1`, p.ID, jsonText(notes), jsonText(dataNotes))
		if err != nil {
			return err
		}
	}
	return nil
}
