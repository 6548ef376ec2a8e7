package ingest

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"tracker/runner/outside"
)

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestValuesComeBackAsSentWhateverTheOrderAndRepeats(t *testing.T) {
	c := newClient(t)
	random := rand.New(rand.NewPCG(1, 2))
	sent := []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 5e-324, math.MaxFloat64}
	for len(sent) < 5000 {
		sent = append(sent, math.Float64frombits(random.Uint64()))
	}
	id := c.start("0", "")
	for _, i := range random.Perm(100) { // each batch twice
		first := i % 50 * 100
		c.log(id, "x", first, sent[first:first+100]...)
	}
	if !slices.EqualFunc(c.history(id, "x"), sent, sameBits) {
		t.Error("the history differs from what was sent")
	}
	if latest := c.call("runs/get?run_id="+id, nil).Run.Data.Metrics; len(latest) != 1 || latest[0].Step != 4999 {
		t.Errorf("the latest values are %v", latest)
	}
	c.setStatus(id, outside.Finished)
	c.setStatus(id, outside.Finished)
	if runs := c.shown("Default"); len(runs) != 1 || !slices.EqualFunc(c.series(runs[0], "x").Values, sent, sameBits) {
		t.Error("the stored series differs from what was sent")
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	c := newClient(t)
	id := c.start("0", "lr=0.1")
	valid := `{"run_id":"` + id + `","metrics":[{"key":"loss","value":1}]`
	header := func(name, value string) *http.Request {
		r := request("runs/log-batch", valid+"}")
		r.Header.Set(name, value)
		return r
	}
	batch := func(more string) *http.Request { return request("runs/log-batch", valid+more) }
	before, _ := c.database.Changes(t.Context())
	for name, test := range map[string]struct {
		*http.Request
		status int
		code   string
	}{
		"no token":          {header("Authorization", ""), 401, "UNAUTHENTICATED"},
		"wrong token":       {header("Authorization", "Bearer secreT"), 401, "UNAUTHENTICATED"},
		"other origin":      {header("Origin", "http://localhost:1"), 403, "PERMISSION_DENIED"},
		"other site":        {header("Sec-Fetch-Site", "same-site"), 403, "PERMISSION_DENIED"},
		"too large":         {batch("}" + strings.Repeat(" ", maxRequest)), 413, invalidValue},
		"cut short":         {batch(""), 400, "MALFORMED_REQUEST"},
		"changed parameter": {batch(`,"params":[{"key":"new","value":"1"},{"key":"lr","value":"0.2"}]}`), 400, invalidValue},
		"empty key":         {batch(`,"tags":[{"value":"1"}]}`), 400, invalidValue},
		"no value":          {request("runs/log-metric", object{"run_id": id, "key": "loss"}), 400, invalidValue},
		"word for a value":  {request("runs/log-metric", object{"run_id": id, "key": "loss", "value": "low"}), 400, "MALFORMED_REQUEST"},
		"unknown status":    {request("runs/update", object{"run_id": id, "status": "DONE"}), 400, invalidValue},
		"unknown run":       {request("runs/log-batch", batchOf(strings.Repeat("0", 32), "x", 0, 1)), 404, "RESOURCE_DOES_NOT_EXIST"},
		"malformed run":     {request("runs/get?run_id=7", nil), 404, "RESOURCE_DOES_NOT_EXIST"},
		"no experiment":     {request("runs/create", object{"experiment_id": "99"}), 404, "RESOURCE_DOES_NOT_EXIST"},
		"registry":          {request("registered-models/create", "{}"), 404, "ENDPOINT_NOT_FOUND"},
		"write by GET":      {request("runs/create", nil), 404, "ENDPOINT_NOT_FOUND"},
		"unknown filter":    {request("runs/search", object{"filter": "params.a = 'x' OR params.a = 'y'"}), 400, invalidValue},
	} {
		if a := c.send(test.Request); a.status != test.status || a.Code != test.code || a.Message == "" {
			t.Errorf("%s: got %d %s %q, want %d %s", name, a.status, a.Code, a.Message, test.status, test.code)
		}
	}
	if after, _ := c.database.Changes(t.Context()); after != before {
		t.Errorf("%d writes were committed", after-before)
	}
	c.call("runs/log-batch", valid+"}")
}

func TestExperiments(t *testing.T) {
	c := newClient(t)
	if name := c.call("experiments/get?experiment_id=0", nil).Experiment.Name; name != "Default" {
		t.Errorf("experiment 0 is %q", name)
	}
	if a := c.send(request("experiments/get-by-name?experiment_name=mine", nil)); a.Code != "RESOURCE_DOES_NOT_EXIST" {
		t.Errorf("a missing experiment gave %v", a.failure)
	}
	id := c.call("experiments/create", object{"name": "mine"}).ExperimentID
	if name := c.call("experiments/get?experiment_id="+id, nil).Experiment.Name; name != "mine" {
		t.Errorf("experiment %s is %q", id, name)
	}
	if a := c.send(request("experiments/create", object{"name": "mine"})); a.Code != "RESOURCE_ALREADY_EXISTS" {
		t.Errorf("a taken name gave %v", a.failure)
	}
}

func TestSearch(t *testing.T) {
	c := newClient(t)
	for i, loss := range []float64{3, math.NaN(), 1, 2} {
		id := c.whole("0", "odd="+strconv.Itoa(i%2), "train/loss", loss)
		c.call("runs/update", object{"run_id": id, "run_name": "r" + strconv.Itoa(i)})
	}
	for _, test := range []struct{ filter, order, want string }{
		{"", "metrics.`train/loss`", "r2 r3 r0 r1"},
		{"", "metrics.train/loss DESC", "r0 r3 r2 r1"},
		{"params.odd = '1'", "run_name", "r1 r3"},
		{`metrics.train/loss >= 2 and attributes.status = "FINISHED" AND tags.mlflow.runName != 'r0'`, "run_name", "r3"},
		{"params.absent != 'x'", "run_name", ""},
		{"params.odd = 1e0", "run_name", "r1 r3"},
		{"param.odd < 0.5 AND params.absent IS NULL AND params.odd is not null", "run_name", "r0 r2"},
		{"run_name LIKE '_2%'", "run_name", "r2"},
		{"run_name LIKE 'R%' ", "run_name", ""},
		{"run_name ILIKE 'R%3' and status like '%.%'", "run_name", ""},
		{"run_name ILIKE 'R%3'", "run_name", "r3"},
		{"attributes.run_name IN ('r0','it''s, (so)', 'r3') AND params.odd NOT IN (0)", "run_name", "r3"},
	} {
		var names []string
		for page, more := "", true; more; more = page != "" {
			a := c.call("runs/search", object{"experiment_ids": []string{"0"}, "filter": test.filter,
				"order_by": []string{test.order}, "max_results": 3, "page_token": page})
			for _, run := range a.Runs {
				names = append(names, run.Info.Name)
			}
			page = a.Next
		}
		if got := strings.Join(names, " "); got != test.want {
			t.Errorf("%q by %q: got %q, want %q", test.filter, test.order, got, test.want)
		}
	}
}

func TestManyClientsAtOnce(t *testing.T) {
	c := newClient(t)
	var clients sync.WaitGroup
	for seed := range 8 {
		clients.Go(func() {
			id := c.start("0", "seed="+strconv.Itoa(seed))
			for step := range 50 {
				c.call("runs/log-metric", object{"run_id": id, "key": "loss", "value": seed, "step": strconv.Itoa(step)})
			}
			c.setStatus(id, outside.Finished)
		})
	}
	clients.Wait()
	runs := c.shown("Default")
	for _, run := range runs {
		if got := c.series(run, "loss").Values; !slices.Equal(got, slices.Repeat([]float64{float64(run.Seed)}, 50)) {
			t.Errorf("seed %d has %v", run.Seed, got)
		}
	}
	if len(runs) != 8 {
		t.Errorf("%d runs are stored", len(runs))
	}
}

func TestTokenIsStableAndPerDatabase(t *testing.T) {
	newUser := func() {
		for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
			t.Setenv(name, t.TempDir())
		}
	}
	token := func(path string) string {
		token, err := Token(path)
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	newUser()
	first := token("a.db")
	if token("./a.db") != first || token("b.db") == first {
		t.Error("the token must follow the database")
	}
	folder, _ := os.UserConfigDir()
	if err := os.Chmod(filepath.Join(folder, "tracker", "secret"), 0o644); err != nil {
		t.Fatal(err)
	}
	if second := token("a.db"); runtime.GOOS != "windows" && (second == first || second != token("a.db")) {
		t.Error("a secret that others could read must be replaced, once")
	}
	newUser()
	if token("a.db") == first {
		t.Error("two users have the same token")
	}
}

func BenchmarkBatch(b *testing.B) {
	c := newClient(b)
	id := c.start("0", "")
	numbers := make([]float64, 1000)
	for i := range numbers {
		numbers[i] = rand.Float64()
	}
	for step := 0; b.Loop(); step += len(numbers) {
		b.StopTimer()
		body, _ := json.Marshal(batchOf(id, "loss", step, numbers...))
		b.StartTimer()
		c.call("runs/log-batch", string(body))
	}
}

// BenchmarkOneValue makes the calls of mlflow.log_metric on a run that is already long.
func BenchmarkOneValue(b *testing.B) {
	c := newClient(b)
	id := c.start("0", "lr=0.1")
	c.log(id, "loss", 0, make([]float64, 100_000)...)
	for step := 100_000; b.Loop(); step++ {
		c.call("runs/get?run_id="+id, nil)
		c.log(id, "loss", step, 1)
	}
}
