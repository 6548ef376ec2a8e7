package imports

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

// readText reads a table whose rows are parted by spaces.
func readText(t testing.TB, rows string, o Options) (*Source, error) {
	path := filepath.Join(t.TempDir(), "sweep.csv")
	if err := os.WriteFile(path, []byte(strings.Join(strings.Fields(rows), "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if o.Run == nil {
		o.Run = []string{"run"}
	}
	if strings.Contains(rows, "step") {
		o.Step = "step"
	}
	sources, err := Read(t.Context(), []string{path}, o)
	if err != nil {
		return nil, err
	}
	return sources[0], nil
}

// show writes a run as its name, its parameters, and each series with its steps and values.
func show(run outside.Run) string {
	text := run.Name()
	if run.Status != outside.Finished {
		text += " " + string(run.Status)
	}
	for _, param := range run.Params {
		text += " " + param.Key + "=" + param.Value
	}
	for values := range outside.GroupBySeries(run.Values) {
		text += " " + values[0].Series
		for _, v := range values {
			text += fmt.Sprintf(" %d:%v", v.Step, v.Number)
		}
	}
	return text
}

func showAll(runs []outside.Run) (shown []string) {
	for _, run := range runs {
		shown = append(shown, show(run))
	}
	return shown
}

func TestTables(t *testing.T) {
	for _, c := range []struct {
		name, rows string
		options    Options
		want, note string
	}{
		{name: "unsorted and repeated rows", rows: "run,lr,step,loss b,1,1,7 a,0.1,1,2 a,0.1,0,3 b,1,0,9 a,0.1,1,2",
			want: "b lr=1 loss 0:9 1:7; a lr=0.1 loss 0:3 1:2", note: "parameters: lr"},
		{name: "names that read as numbers", rows: "run,step,loss 007,0,.5 7,0,.6 1e5,0,.7 NA,0,.8 17000000000000000001,0,1 17000000000000000002,0,2",
			want: "007 loss 0:0.5; 7 loss 0:0.6; 1e5 loss 0:0.7; NA loss 0:0.8; 17000000000000000001 loss 0:1; 17000000000000000002 loss 0:2"},
		{name: "metrics on some rows", rows: "run,wd,step,loss,val,final a,3,0,3,, a,,1,2,5, a,,2,1,, a,,2,,4,8",
			want: "a wd=3 final 2:8 loss 0:3 1:2 2:1 val 1:5 2:4"},
		{name: "a loss that is constant in one run", rows: "run,step,f a,0,2 a,1,2 b,0,2 b,1,1", want: "a f 0:2 1:2; b f 0:2 1:1"},
		{name: "one row a run", rows: "run,depth,precision,loss_weight,val_acc a,2,16,0.5,0.9 b,3,32,0.5,0.8",
			want: "a depth=2 precision=16 loss_weight=0.5 val_acc 0:0.9; b depth=3 precision=32 loss_weight=0.5 val_acc 0:0.8"},
		{name: "whole scores", rows: "run,lr,accuracy a,1,90 b,2,80", want: "a lr=1 accuracy 0:90; b lr=2 accuracy 0:80"},
		{name: "overruled", rows: "run,cost,seconds a,0.5,12 b,1.5,13", options: Options{Params: []string{"cost"}, Series: []string{"Seconds"}},
			want: "a cost=0.5 seconds 0:12; b cost=1.5 seconds 0:13"},
		{name: "NaN and infinities", rows: "run,momentum,step,loss a,nan,0,1 a,nan,1,inf a,nan,2,NaN b,None,0,-Infinity c,0.9,0,1",
			want: "a loss 0:1 1:+Inf 2:NaN; b loss 0:-Inf; c momentum=0.9 loss 0:1"},
		{name: "NumPy's gaps", rows: "run,step,loss,val_loss a,0,3,nan a,1,2,4 a,2,nan,nan b,0,3,nan b,1,1,5",
			want: "a loss 0:3 1:2 2:NaN val_loss 1:4; b loss 0:3 1:1 val_loss 1:5", note: "NaN in val_loss is read as not logged"},
		{name: "pandas' NaN", rows: "run,step,loss,acc a,0,3,.1 a,1,2,.2 a,2,,.1 b,0,3,.1 b,1,2,.2 b,2,1,.3",
			want: "a acc 0:0.1 1:0.2 2:0.1 loss 0:3 1:2 2:NaN; b acc 0:0.1 1:0.2 2:0.3 loss 0:3 1:2 2:1", note: "first on line 4"},
		{name: "pandas' NaN and padding", rows: "run,step,loss a,0,3 a,1,9e30 a,2, b,0,3 b,1,2 b,2,",
			want: "a loss 0:3 1:9e+30 2:NaN; b loss 0:3 1:2"},
		{name: "a closing row", rows: "run,step,loss,time,test_acc a,0,3,1, a,1,4,2, a,2,,3,.5",
			want: "a loss 0:3 1:4 test_acc 2:0.5 time 0:1 1:2 2:3"},
		{name: "a schedule", rows: "run,step,lr,loss a,0,0.01,3 a,1,0.1,2 a,2,0.05,1",
			want: "a lr=0.1 loss 0:3 1:2 2:1 lr 0:0.01 1:0.1 2:0.05", note: "its highest value"},
		{name: "a resumed job", rows: "run,step,loss a,0,5 a,1,4 a,2,3 a,2,3.5 a,3,2", want: "a loss 0:5 1:4 2:3.5 3:2", note: "line 5 does after line 4"},
		{name: "several columns name a run", rows: "opt,wd,step,loss sgd,1,0,3 sgd,2,0,4 sgd,1,1,2", options: Options{Run: []string{"opt", "wd"}},
			want: "sgd, 1 opt=sgd wd=1 loss 0:3 1:2; sgd, 2 opt=sgd wd=2 loss 0:4"},
		{name: "no steps, an index, text and statuses", rows: ",run,when,State,loss 0,a,10:01,running,3 1,a,10:02,crashed,2 2,b,10:03,finished,1",
			want: "a FAILED loss 0:3 1:2; b loss 0:1", note: "text that changes within a run: when"},
		{name: "two forms of an accent", rows: "run,opt,step,loss \u00e9,\u00e9,0,2 e\u0301,e\u0301,1,1", want: "é opt=é loss 0:2 1:1"},
		{name: "decimal commas", rows: "run;lr;step;loss a;0,1;0;1,25 a;0,1;1;1,125", want: "a lr=0.1 loss 0:1.25 1:1.125"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, err := readText(t, c.rows, c.options)
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(showAll(s.Runs), "; "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if notes := strings.Join(s.Notes, "\n"); !strings.Contains(notes, c.note) {
				t.Errorf("no %q in:\n%s", c.note, notes)
			}
		})
	}
}

func TestWrongTables(t *testing.T) {
	for rows, want := range map[string]string{
		"name,step,loss a,0,1":                    `names "run", but there is no such column; line 1 has "name"`,
		"run,step,loss a,0,1 ,1,2":                "line 3 names no run",
		"run,step,loss a,0,1 a,0.5,2":             `line 3 has "0.5" in the column "step"`,
		"run,step,loss a,0,1 a,,2":                `line 3 has nothing in the column "step"`,
		"run,step,loss a,0,1 a,1,oops a,2,3":      `line 3 has "oops" in the column "loss"`,
		"run,step,loss,loss a,0,1,2":              `two columns are called "loss"`,
		"run,step,loss a,0,1 a,1,2 Total,1,3":     "looks like a sum",
		"run,step,depth a,0,1 a,1,1":              "--series",
		"run,step,optimizer,loss a,0,x,1 a,1,y,2": `"optimizer" is "x" on line 2 and "y" on line 3; if these are two runs, add --run "optimizer"`,

		"run,step,fold,loss a,0,1,3 a,1,1,2 a,0,2,4 a,1,2,1":                   "they differ in fold",
		"run,step,wd,loss a,0,1,3 a,1,1,2 b,0,1,3 b,1,1,2 c,0,1,3 c,0,2,4":     `"wd" is "1" on line 6 and "2" on line 7`,
		"run,step,metric,value a,0,loss,3 a,0,acc,.1 a,1,loss,2 a,1,acc,.2":    "they differ in metric",
		"run,step,loss a,0,tensor(1.5) a,1,tensor(0.5) b,0,tensor(2) b,1,x(3)": `line 2 has "tensor(1.5)" in the column "loss"`,
	} {
		if _, err := readText(t, rows, Options{}); !mistake.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rows, err, want)
		}
	}
}

func TestManyRunsKeepTheirWords(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("run,folder,loss")
	for i := range 9000 {
		fmt.Fprintf(&rows, " r%d,out/%d,0.5", i, i)
	}
	s, err := readText(t, rows.String(), Options{})
	if err != nil || len(s.Runs) != 9000 || show(s.Runs[8999]) != "r8999 folder=out/8999 loss 0:0.5" {
		t.Fatal(err, show(s.Runs[len(s.Runs)-1]))
	}
}

// TestGrowingTable also shuffles the rows, which must change nothing.
func TestGrowingTable(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var rows []string
		for run := range rapid.IntRange(1, 3).Draw(rt, "runs") {
			for step, loss := range rapid.SliceOfN(rapid.SampledFrom([]string{"0.5", "1.5", "2.5", "inf"}),
				1, 5).Draw(rt, "losses") {
				val := []string{"", "0.25"}[step%2]
				rows = append(rows, fmt.Sprintf("r%d,%d,%d,%s,%s", run, run+1, step, loss, val))
			}
		}
		read := func(rows []string) *Source {
			s, err := readText(t, "run,lr,step,loss,val_acc "+strings.Join(rows, " "), Options{})
			if err != nil {
				rt.Fatal(err)
			}
			return s
		}
		whole := read(rows)
		early := read(rows[:rapid.IntRange(1, len(rows)).Draw(rt, "written")])
		if err := Check(t.Context(), nil, []*Source{early, whole}); err != nil {
			rt.Fatal(err)
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		if got := slices.Sorted(slices.Values(showAll(read(rows).Runs))); !slices.Equal(got, showAll(whole.Runs)) {
			rt.Fatalf("got %q, want %q", got, showAll(whole.Runs))
		}
	})
}
