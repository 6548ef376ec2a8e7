package db_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"tracker/db/dbtest"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

func TestQueries(t *testing.T) {
	d := filled(t, 4, 5000)
	for text, want := range map[string]string{
		`SELECT count(*), count(batch_loss), count(gap), count(objective), count(nonzeros) FROM iterates`: "20004 20000 2004 2004 0",
		`SELECT * FROM iterates WHERE run_id = 4 AND iteration < 2`: "4 0 0 <nil> 0.5 1 0.5 0.125 <nil> <nil> <nil> <nil> <nil>; " +
			"4 1 0.25 0.25 0.25 <nil> <nil> <nil> <nil> <nil> <nil> <nil> <nil>",
		`SELECT count(*) FROM iterates WHERE run_id = '2'`:                                                                            "5001",
		`SELECT count(*) FROM iterates WHERE run_id = 2.0`:                                                                            "5001",
		`SELECT count(*) FROM iterates WHERE run_id IN (2.5, 99, NULL)`:                                                               "0",
		`SELECT count(*) FROM iterates WHERE run_id > 2 AND iteration BETWEEN 4090.5 AND '4100'`:                                      "20",
		`SELECT count(*) FROM iterates WHERE run_id = 1 OR iteration = 7`:                                                             "5004",
		`SELECT count(*) FROM iterates WHERE run_id = 1 AND (iteration = 7 OR iteration > 4998)`:                                      "3",
		`SELECT count(gap) FROM iterates WHERE iteration IN (10, 11, 4100)`:                                                           "8",
		`SELECT count(*) FROM runs r JOIN iterates i ON run_id = id AND iteration = iterations AND gap = final_gap`:                   "4",
		`SELECT count(*) FROM runs LEFT JOIN iterates ON run_id = id AND iteration = id * 2000`:                                       "4",
		`SELECT count(*) FROM iterates a JOIN iterates b USING (iteration) WHERE a.run_id = 1 AND b.run_id = 2`:                       "5001",
		`SELECT count(b.gap) FROM iterates a JOIN iterates b ON b.iteration = 5000 - a.iteration WHERE a.run_id = 1 AND b.run_id = 2`: "501",
		`SELECT (SELECT max(iteration) FROM iterates WHERE run_id = id) FROM runs LIMIT 2`:                                            "5000; 5000",
		`SELECT count(*) FROM iterates WHERE iteration < 'text'`:                                                                      "20004",
		`SELECT median(eta), quantile(eta, 0), quantile(eta, 0.25), quantile(eta, 1), median(NULL) FROM runs`:                         "0.3125 0.125 0.21875 0.5 <nil>",
		`SELECT median(iif(id > 2, 9e999, eta)), median(iif(id > 3, 9e999, eta)) FROM runs`:                                           "+Inf 0.3125",
		`SELECT median(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM runs`:                                                             "1; 1.5; 2.5; 3.5",
		`SELECT settings ->> 'tolerance', length(key), problem FROM runs LIMIT 1;`:                                                    "1e-06 32 ridge",
		`SELECT count(*) FROM pragma_table_info('iterates')`:                                                                          "13",
	} {
		same(t, text, query(t, d, text), want)
	}
}

func TestAConditionOnRunsSparesTheOthersChunks(t *testing.T) {
	d := filled(t, 4, 20)
	tamper(d.Path(), `UPDATE chunks SET data = x'00' WHERE run_id != 2`)
	for _, from := range []string{
		`iterates WHERE run_id = 2`,
		`iterates WHERE run_id BETWEEN 2 AND 2`,
		`iterates WHERE run_id IN (SELECT id FROM runs WHERE eta = 0.25)`,
		`iterates JOIN runs ON id = run_id WHERE eta = 0.25`,
		`runs JOIN iterates ON id = run_id WHERE eta = 0.25 AND method = 'sgdm' AND iteration >= 0`,
	} {
		same(t, from, query(t, d, `SELECT count(*) FROM `+from), "21")
	}
}

func TestSeriesAtAnyStepsJoinIntoRows(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	d := dbtest.Create(t)
	for n, run := range dbtest.Runs(0, 10) {
		var chunks []record.Chunk
		rows := map[int64][]any{}
		metrics := []string{record.BatchLoss, record.TestLoss, record.Nonzeros}
		for m, metric := range metrics {
			for iteration := random.Int64N(5); iteration < 200; iteration += 1 + random.Int64N(int64(1+m*n)) {
				if len(chunks) == 0 || chunks[len(chunks)-1].Metric != metric || random.IntN(9) == 0 {
					chunks = append(chunks, record.Chunk{Metric: metric})
				}
				c, value := &chunks[len(chunks)-1], random.Float64()
				c.Ticks = append(c.Ticks, record.Tick{Iteration: iteration})
				c.Values = append(c.Values, value)
				if rows[iteration] == nil {
					rows[iteration] = []any{iteration, nil, nil, nil}
				}
				rows[iteration][1+m] = value
			}
		}
		var want lines
		for iteration := range int64(200) {
			if rows[iteration] != nil {
				want.Row(rows[iteration])
			}
		}
		dbtest.StoreOne(t, d, "first", run, 200, chunks...)
		got := query(t, d,
			fmt.Sprintf(`SELECT iteration, %s FROM iterates WHERE run_id = %d`, strings.Join(metrics, ", "), n+1))
		same(t, "rows", strings.Split(got, "; "), want)
	}
}

func TestQueriesCannotWrite(t *testing.T) {
	d, folder := filled(t, 2, 10), t.TempDir()
	before := contents(t, d)
	file := filepath.Join(folder, "copy.db")
	for _, text := range []string{
		`DELETE FROM runs`, `DELETE FROM chunks`, `DROP TABLE summaries`, `CREATE TABLE t (x)`, `UPDATE main.experiments SET name = 'x'`,
		`PRAGMA query_only = 0; DELETE FROM chunks`, `PRAGMA journal_mode = DELETE`, `PRAGMA user_version = 7`,
		`ATTACH '` + file + `' AS other`, `VACUUM INTO '` + file + `'`, `COMMIT; VACUUM INTO '` + file + `'`,
		`SELEC 1`, `SELECT * FROM run`, `SELECT "sgd" FROM runs`, `SELECT quantile(eta, 50) FROM runs`, `SELECT median(method) FROM runs`, `SELECT ?`,
	} {
		if _, err := tryQuery(t, d, text); !mistake.Is(err) {
			t.Errorf("%s: %v", text, err)
		}
	}
	same(t, "values", contents(t, d), before)
	same(t, "files", folderContents(folder), nil)
}

func TestASnapshotDoesNotChange(t *testing.T) {
	d := filled(t, 2, 10)
	s := must(d.Snapshot(t.Context()))
	defer s.Close()
	dbtest.Store(t, d, "second", dbtest.Runs(2, 5), 10)
	must(d.Remove(t.Context(), "first"))
	var got lines
	check(s.Query(`SELECT run_id, count(*) FROM iterates GROUP BY 1`, &got))
	same(t, "iterates", got, lines{"1 11", "2 11"})
}
