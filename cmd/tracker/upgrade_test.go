//go:build unix

package main

import (
	"archive/zip"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tracker/db/dbtest"
)

// formatOneFolder has a tracker.db and its export.sqlite, both written by the first release. The experiment
// grid is finished, long has checkpoints, and training has runs from MLflow. Four more runs are unused.
func formatOneFolder(t *testing.T) string {
	archive := dbtest.Must(zip.OpenReader("testdata/format-1.zip"))
	defer archive.Close()
	dir := t.TempDir()
	dbtest.Check(os.CopyFS(dir, archive))
	return dir
}

// pretendOwner makes the test a live owner with the id 1000, until release is called.
func pretendOwner(t *testing.T, dir string) (release func()) {
	lock := dbtest.Must(sql.Open("sqlite", "file:"+filepath.Join(dir, "tracker.db-owner-1000")+"?_txlock=exclusive"))
	t.Cleanup(func() { lock.Close() })
	tx := dbtest.Must(lock.Begin())
	dbtest.Must(working(t, dir).db.Exec(`INSERT INTO owners (id, experiment_id) VALUES (1000, 0)`))
	return func() { tx.Rollback() }
}

// wantWhole wants every row and value of the first release's export. Outcomes may be judged anew,
// and a run that its client never ended is there too.
func wantWhole(t *testing.T, dir string) {
	t.Helper()
	r := exported(t, dir)
	r.db.SetMaxOpenConns(1)
	dbtest.Must(r.db.Exec(`ATTACH ? AS old`, filepath.Join(dir, "export.sqlite")))
	const abandoned = `(SELECT id FROM main.runs WHERE outcome = 'abandoned')`
	for _, table := range strings.Fields("experiments experiment_runs problems optima runs iterates metrics") {
		var columns string
		const oldColumns = `SELECT group_concat(name) FROM pragma_table_info(?, 'old') WHERE name != 'outcome'`
		dbtest.Check(r.db.QueryRow(oldColumns, table).Scan(&columns))
		old := "SELECT " + columns + " FROM old." + table
		now := "SELECT " + columns + " FROM main." + table
		now += map[string]string{
			"runs": " WHERE id != " + abandoned, "experiment_runs": " WHERE run_id != " + abandoned, "iterates": " WHERE run_id != " + abandoned,
		}[table]
		count := func(query string) float64 { return r.number(`SELECT count(*) FROM (` + query + `)`) }
		if lost := count(old + " EXCEPT " + now); lost > 0 || count(old) == 0 || count(old) != count(now) {
			t.Errorf("%s had %v rows, has %v, and lost %v", table, count(old), count(now), lost)
		}
	}
	w := working(t, dir)
	if w.number(`SELECT count(*) FROM checkpoints`) != 2 || w.number(`SELECT count(*) FROM outside_runs`) != 4 ||
		w.number(`SELECT integrity_check = 'ok' FROM pragma_integrity_check`) != 1 {
		t.Error("the file is damaged, or has lost unfinished runs")
	}
}

func wantFormat(t *testing.T, dir string, want float64) {
	t.Helper()
	if got := working(t, dir).number(`PRAGMA user_version`); got != want {
		t.Errorf("the format is %v, want %v", got, want)
	}
}

func databaseBytes(dir string) string {
	return string(dbtest.Must(os.ReadFile(filepath.Join(dir, "tracker.db"))))
}

var upgradeOnly = []string{"merge", "tracker.db"}

func TestReadingLeavesAnOldDatabaseAsItIs(t *testing.T) {
	t.Parallel()
	dir := formatOneFolder(t)
	before := databaseBytes(dir)
	for call, want := range map[string]string{
		"list":                               "incomplete",
		"sql SELECT(count(*))FROM(iterates)": "571",
		"export data.npz --problem ridge":    "ridge",
		"report page.html":                   "Wrote",
		"figure heatmap map.svg":             "Wrote",
		"replay 2":                           "the same",
		"merge tracker.db --db other.db":     "20 new runs",
		"run grid.toml --dry-run":            "12 runs",
		"run grid.toml --db fresh.db --skip-done-in tracker.db": "ridge",
	} {
		if got := tracker(t, dir, strings.Fields(call)...).stdout; !strings.Contains(got, want) {
			t.Errorf("%s printed no %q:\n%s", call, want, got)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(dir, "tracker.db*")); len(files) != 1 {
		t.Errorf("files were left: %q", files)
	}
	wantWhole(t, dir)
	if databaseBytes(dir) != before {
		t.Error("the file has changed")
	}
}

func TestTheReportFollowsAnUpgrade(t *testing.T) {
	t.Parallel()
	dir := formatOneFolder(t)
	address := serving(t, dir, "serve")
	const note = "left out 1 row with missing cells"
	if status, page := fetchPage(address, "setup?experiment=long"); status != http.StatusOK ||
		strings.Count(page, note) != 1 {
		t.Errorf("status %d, and the note %d times", status, strings.Count(page, note))
	}
	tracker(t, dir, "rm", "long")
	await(t, "the removal to show", func() bool {
		status, _ := fetchPage(address, "setup?experiment=long")
		return status == http.StatusNotFound
	})
}

func TestWritersUpgradeAnOldDatabaseWholeAndOnce(t *testing.T) {
	t.Parallel()
	dir := formatOneFolder(t)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			if output, err := command(dir, upgradeOnly...).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	writers.Wait()
	wantFormat(t, dir, 3)
	wantWhole(t, dir)
	if working(t, dir).number(
		`SELECT notes LIKE '["Some columns are collinear%norm."]' AND json_array_length(data_notes) = 2
		FROM problems WHERE name = 'table'`) != 1 {
		t.Error("the notes on the data were not told from those on the optimum")
	}
}

func TestAnOldDatabaseIsNotUpgradedUnderAnOldProcess(t *testing.T) {
	t.Parallel()
	dir := formatOneFolder(t)
	release := pretendOwner(t, dir)
	wantRefusal(t, dir, "an older release of tracker is running", "run", "grid.toml")
	wantFormat(t, dir, 1)
	wantWhole(t, dir)
	release()
	tracker(t, dir, "run", "grid.toml")
	wantFormat(t, dir, 3)
}

func TestAKilledUpgradeLosesNothing(t *testing.T) {
	t.Parallel()
	const pending = 60_000 // so that the upgrade writes for a while
	dir := formatOneFolder(t)
	dbtest.Must(
		working(t, dir).db.Exec(fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d)
		INSERT INTO planned_runs (key, setup_id) SELECT CAST(format('%%016d', i) AS BLOB), 1 FROM n`, pending)))
	old := databaseBytes(dir)
	runs := working(t, dir).number(`SELECT count(*) FROM planned_runs`) + 1 // with the abandoned one
	for _, written := range []int64{1, 1 << 20, 3 << 20} {
		writeFile(t, dir, "tracker.db", old)
		cmd := command(dir, upgradeOnly...)
		dbtest.Check(cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		await(t, "the upgrade to write", func() bool {
			log, err := os.Stat(filepath.Join(dir, "tracker.db-wal"))
			return len(ended) > 0 || err == nil && log.Size() >= written
		})
		_ = cmd.Process.Kill() // it may have ended
		<-ended
		wantWhole(t, dir)
		t.Logf("killed after %d bytes, in format %v", written, working(t, dir).number(`PRAGMA user_version`))
		tracker(t, dir, upgradeOnly...)
		wantFormat(t, dir, 3)
		if got := working(t, dir).number(`SELECT count(*) FROM planned_runs`); got != runs {
			t.Errorf("%v runs are left of %v", got, runs)
		}
	}
}

func TestOutsideRunsFollowAnOldGridThatIsRunAgain(t *testing.T) {
	t.Parallel()
	logged, merged := formatOneFolder(t), formatOneFolder(t)
	dbtest.Check(os.Rename(filepath.Join(merged, "tracker.db"), filepath.Join(merged, "old.db")))
	tracker(t, merged, "merge", "old.db")
	for _, dir := range []string{logged, merged} {
		writeFile(t, dir, "grid.toml", strings.Replace(readText(t, filepath.Join(dir, "grid.toml")), "40", "50", 1))
		if got := tracker(t, dir, "run", "grid.toml").stdout; !strings.Contains(got, "mine") {
			t.Errorf("the outside method is not ranked:\n%s", got)
		}
		wantNumbers(t, exported(t, dir, "--experiment", "grid"), map[string]float64{
			`SELECT count(*) FROM runs WHERE method = 'mine' AND final_gap > 0`: 2,
			`SELECT count(*) FROM runs WHERE method_id NOT NULL`:                12,
			`SELECT count(DISTINCT problem_id) FROM runs`:                       1,
		})
	}
}
