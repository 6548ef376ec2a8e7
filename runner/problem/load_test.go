package problem

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"tracker/runner/support/mistake"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const twoRows = "1 1:2 2:1\n0 1:-1 2:3\n"

func TestKeyFollowsContentAlone(t *testing.T) {
	base := Spec{Name: "a", Model: Linear, Data: write(t, "a.libsvm", twoRows), L2: fixed(0.5)}
	key := load(t, base).Record.Key
	same := (Spec{Name: "b", Model: Linear, Data: write(t, "b.txt", "1.0 2:1 1:2e0\r\n0 1:-1 2:3"), L2: perRow(1)})
	if load(t, same).Record.Key != key {
		t.Error("the key depends on names or spelling")
	}
	for name, change := range map[string]func(*Spec){
		"model":     func(s *Spec) { s.Model = Poisson },
		"l2":        func(s *Spec) { s.L2 = fixed(math.Nextafter(0.5, 1)) },
		"l1 for l2": func(s *Spec) { s.L1, s.L2 = s.L2, s.L1 },
		"data":      func(s *Spec) { s.Data = write(t, "a.libsvm", twoRows+"0 1:1\n") },
		"test":      func(s *Spec) { s.Test = s.Data },
		"scale":     func(s *Spec) { s.Scale = "rows" },
	} {
		s := base
		change(&s)
		if load(t, s).Record.Key == key {
			t.Errorf("the key ignores %s", name)
		}
	}
	quiet := Spec{Model: Quadratic, Features: 3}
	noisy := Spec{Model: Quadratic, Features: 3, Noise: 1}
	if load(t, quiet).Record.Key == load(t, noisy).Record.Key {
		t.Error("the key ignores a quadratic's noise")
	}
}

func TestSettingsRoundTrip(t *testing.T) {
	s := Spec{Model: Linear, Rows: 10, Features: 2, L2: perRow(1e-7), L1: fixed(0.3)}
	settings := load(t, s).Record.Settings
	want := `{"model":"linear","l2":"1e-07/n","l1":0.3,"rows":10,"features":2}`
	if settings != want {
		t.Errorf("the settings are %s, want %s", settings, want)
	}
	var back Spec
	if err := json.Unmarshal([]byte(settings), &back); err != nil || !reflect.DeepEqual(back, s) {
		t.Errorf("read back %+v, %v", back, err)
	}
}

func TestLoaderSharesDataAcrossPenalties(t *testing.T) {
	var loader Loader
	s := Spec{Model: Linear, Data: write(t, "a.libsvm", twoRows)}
	first, err := loader.Load(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	s.Name, s.L1 = "other", perRow(1)
	second, err := loader.Load(t.Context(), s)
	if err != nil || second.Data != first.Data || second.L1 != 0.5 || first.L1 != 0 {
		t.Errorf("the second problem is %+v, %v", second, err)
	}
	s.Intercept = true
	third, err := loader.Load(t.Context(), s)
	if err != nil || third.Dimension() != 3 {
		t.Errorf("the third problem is %+v, %v", third, err)
	}
}

func TestRestore(t *testing.T) {
	path := write(t, "a.libsvm", twoRows)
	stored := solved(t, Spec{Name: "two", Model: Logistic, Data: path, L2: perRow(1)}).Record
	p, err := Restore(t.Context(), stored)
	if err != nil || !reflect.DeepEqual(p.Record, stored) || p.L2 != 0.5 {
		t.Fatalf("restored %+v, %v", p, err)
	}
	if err := os.WriteFile(path, []byte(twoRows+"1 1:1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = Restore(t.Context(), stored)
	if !mistake.Is(err) || !strings.Contains(err.Error(), path+" has changed") {
		t.Errorf("with changed data the error is %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for want, s := range map[string]Spec{
		"no model":                 {Model: ModelNamed("cubic")},
		"needs its size":           {Model: Linear, Features: 3},
		"no rows to divide":        {Model: Quadratic, Features: 3, L1: perRow(1)},
		"features is 20,000,000":   {Model: Quadratic, Features: 20_000_000},
		"rows is 2,000,000,000":    {Model: Linear, Rows: 2_000_000_000, Features: 1, Density: 1e-9},
		"the limit is 250,000,000": {Model: Linear, Rows: 1_000_000, Features: 1000},
		"with a condition":         {Model: Linear, Rows: 10_000, Features: 10_000, Condition: 2},
		"Poisson counts":           {Model: Poisson, Rows: 50, Features: 50, Condition: 1000},
		"as large as 1e+200":       {Model: Linear, Data: write(t, "a.libsvm", "1 1:1e200\n")},
		"absent.libsvm":            {Model: Linear, Data: filepath.Join(t.TempDir(), "absent.libsvm")},
	} {
		s.Where = "grid.toml:12"
		_, err := Load(t.Context(), s)
		if !mistake.Is(err) || !strings.HasPrefix(err.Error(), "grid.toml:12: ") ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want a mistake with %q", err, want)
		}
	}
}

func TestSyntheticSingularValues(t *testing.T) {
	for _, shape := range [][2]int{{100, 100}, {70, 19}, {19, 70}} {
		var svd mat.SVD
		svd.Factorize(asDense(load(t, Spec{Model: Linear, Rows: shape[0], Features: shape[1], Condition: 10})),
			mat.SVDNone)
		values := svd.Values(nil)
		for k, value := range values {
			near(t, "a singular value", value, 10-9*float64(k)/float64(len(values)-1), 1e-13)
		}
	}
}

func TestSyntheticDistributions(t *testing.T) {
	for _, s := range []Spec{
		{Model: Linear, Rows: 20_000, Features: 10, Noise: 0.5},
		{Model: Logistic, Rows: 20_000, Features: 10, Scale: "rows"},
		{Model: Poisson, Rows: 20_000, Features: 10},
		{Model: Linear, Rows: 20_000, Features: 200, Density: 0.05},
	} {
		p := solved(t, s)
		values := p.Data.Train.Values
		near(t, "the mean squared row length", floats.Dot(values, values)/20_000, 1, 0.02)
		if s.Density > 0 {
			near(t, "the density", float64(len(values))/20_000/200, 0.05, 0.02)
		}
		if s.Noise > 0 {
			near(t, "the noise", math.Sqrt(2*p.Record.OptimalObjective), s.Noise, 0.02)
		}
		truth := normals(stream(0, weightStream), s.Features)
		if !floats.EqualApprox(p.Optimum(), truth, 0.2) {
			t.Errorf("%s: the fit %v is far from the true weights %v", s.Model, p.Optimum(), truth)
		}
	}
	mean, deviation := stat.MeanStdDev(load(t, Spec{Model: Quadratic, Features: 20_000}).Quadratic.B, nil)
	if math.Abs(mean) > 0.03 || math.Abs(deviation-1) > 0.02 {
		t.Errorf("x* has the mean %g and the deviation %g", mean, deviation)
	}
}

// A stored problem is made again from its settings, perhaps on another machine, so these must never change.
func TestSyntheticDataIsFrozen(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		hash string
	}{
		{Spec{Model: Quadratic, Features: 50, Condition: 7}, "444211a519fa9106f2c9e20fe74a272c"},
		{Spec{Model: Linear, Rows: 60, Features: 40, Condition: 7, Noise: 0.1, DataSeed: 3},
			"06cd1508e948fc46b8f217cd93c6d493"},
		{Spec{Model: Logistic, Rows: 2000, Features: 40}, "e946aa6562d972c6316c85de6d84158a"},
		{Spec{Model: Poisson, Rows: 2000, Features: 400, Density: 0.01}, "c4df5247b670a0ae7828865b3a0a06d9"},
	} {
		hash := load(t, c.spec).Record.DataHash[:32]
		if hash != c.hash {
			t.Errorf("the %s problem's hash is %s, want %s", c.spec.Model, hash, c.hash)
		}
	}
}
