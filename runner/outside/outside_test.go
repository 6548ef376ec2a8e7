package outside

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tracker/runner/record"
)

func TestDecide(t *testing.T) {
	for names, want := range map[string]Metric{
		"loss val_loss val_acc epoch":                                 {"val_acc", true},
		"loss grad_norm learning_rate eval_loss eval_runtime":         {"eval_loss", false},
		"train/acc test/loss":                                         {"test/loss", false},
		"test_accuracy valLoss":                                       {"valLoss", false},
		"train_loss_step train_loss_epoch":                            {"train_loss_epoch", false},
		"val/dice_loss val/mAP":                                       {"val/mAP", true},
		"val/dice_loss":                                               {"val/dice_loss", false},
		"rmse mae r2":                                                 {"rmse", false},
		"mean_test_score std_test_score rank_test_score":              {"mean_test_score", true},
		"training_score training_mean_squared_error":                  {"training_mean_squared_error", false},
		"objective accuracy":                                          {"objective", false},
		"value loss":                                                  {"value", false},
		"seconds epoch loss_scale q_value system/gpu_0_error_percent": {},
	} {
		forwards := strings.Fields(names)
		backwards := slices.Clone(forwards)
		slices.Reverse(backwards)
		for _, names := range [][]string{forwards, backwards} {
			if got, ok := Decide(names); got != want || ok != (want.Name != "") {
				t.Errorf("%q gave %v, want %v", names, got, want)
			}
		}
	}
}

func labels(text string) (all []Label) {
	for pair := range strings.SplitSeq(text, "; ") {
		key, value, _ := strings.Cut(pair, "=")
		all = append(all, Label{key, value})
	}
	return all
}

func TestParametersOfEachLibrary(t *testing.T) {
	for _, test := range []struct {
		params string
		roles  Roles
		want   string // the method, η, β, batch, seed and the settings that are left
	}{
		{"optimizer_name=Adam; lr=0.001; betas=(0.9, 0.999)", nil, `Adam 0.001 0.9 0 -1 "beta2":0.999`},
		{"optimizer_name=sgd_12; optimizer_learning_rate=0.009999999776482582; optimizer_momentum=0.5; batch_size=None", nil,
			`sgd 0.01 0.5 0 -1 "batch_size":"None"`},
		{"optimizer=sgd_12; lr=0.009999999776482582", nil, `sgd_12 0.009999999776482582 NaN 0 -1 `},
		{"optim=OptimizerNames.ADAMW_TORCH; learning_rate=5e-05; adam_beta1=0.9; per_device_train_batch_size=8; seed=42", nil,
			`ADAMW_TORCH 5e-05 0.9 8 42 "batch":8`},
		{"solver=adam; learning_rate=constant; learning_rate_init=0.01; momentum=0.9; beta_1=0.8; random_state=1", nil,
			`adam 0.01 0.8 0 1 "learning_rate":"constant","momentum":0.9`},
		{"sgd__eta0=0.1", nil, `outside 0.1 NaN 0 -1 `},
		{"model.bn.momentum=0.1; model/optimizer/momentum=0.9; optimizer.lr=1; optimizer._target_=torch.optim.SGD", nil,
			`SGD 1 0.9 0 -1 "model.bn.momentum":0.1`},
		{"optimizer=<class 'torch.optim.adamw.AdamW'>; head.lr=2; LR=1", nil, `AdamW 1 NaN 0 -1 "head.lr":2`},
		{"algorithm=mine; lr=1; beta=2; momentum=3", Roles{Method: "algorithm", Eta: "beta"}, `mine 2 3 0 -1 "lr":1`},
	} {
		r := Conclude(Run{Log: Log{Params: labels(test.params)}}, Setting{Roles: test.roles})
		left := strings.TrimSuffix(strings.TrimSuffix(r.Settings[1:], `"source":"mlflow"}`), ",")
		if got := fmt.Sprint(r.Method, " ", r.Eta, r.Beta, r.Batch, r.Seed, " ", left); got != test.want {
			t.Errorf("%s gave\n%s, want\n%s", test.params, got, test.want)
		}
	}
}

func finished(series map[string][]float64) Result {
	run := Run{Status: Finished}
	for name, numbers := range series {
		for step, x := range numbers {
			run.Values = append(run.Values, Value{Series: name, Step: int64(step), Number: x})
		}
	}
	run.Values = Sort(run.Values)
	return Conclude(run, Setting{})
}

func TestSystemMetricsAreNoIterations(t *testing.T) {
	if r := finished(map[string][]float64{
		"loss": {2, 1}, "system/cpu_utilization_percentage": {1, 2, 3, 4},
	}); r.Iterations != 1 {
		t.Errorf("it took %d iterations", r.Iterations)
	}
}

func TestEpochsAreNotChargedAsBatches(t *testing.T) {
	p := &record.Problem{Rows: 100, Solution: record.Solution{InitialGap: 8}}
	for _, test := range []struct {
		params, tags string
		objective    []float64
		passes       float64
	}{
		{"", "", []float64{8, 4, 2, 1}, 0.3},
		{"epochs=2", "", []float64{8, 4, 2, 1}, 0.3},
		{"epochs=3", "", []float64{8, 4, 2, 1}, 3},
		{"trainer.max_epochs=3", "", []float64{4, 2, 1}, 3},
		{"epochs=50", "", []float64{4, 2, 1}, 3},
		{"", StepTag + "=Epoch", []float64{8, 4, 2, 1}, 3},
		{"", StepTag + "=step", []float64{8, 4, 2, 1}, 0.3},
	} {
		run := Run{Status: Finished}
		run.Params = labels("problem=ridge; batch_size=10; " + test.params)
		run.Tags = labels(test.tags)
		for step, x := range test.objective {
			run.Values = append(run.Values, Value{Series: record.Objective, Step: int64(step), Number: x})
		}
		if got := Conclude(run, Setting{Problem: p}).Passes; got != test.passes {
			t.Errorf("%+v took %v passes", test, got)
		}
	}
}

func TestOneUnluckyBatchIsNotInstability(t *testing.T) {
	loss := append(append([]float64{1}, slices.Repeat([]float64{0.5}, 50)...), 1.5)
	if r := finished(map[string][]float64{"loss": loss}); r.Outcome != record.Stable {
		t.Errorf("it is %s", r.Outcome)
	}
}

func TestSweepsAreJudgedInAnyOrder(t *testing.T) {
	type run struct {
		values []float64
		want   record.Outcome
	}
	const stable, untrained, unjudged = record.Stable, record.Untrained, record.Unjudged
	random := rand.New(rand.NewPCG(1, 2))
	for _, sweep := range []struct {
		what, metric string
		runs         []run
	}{
		{"by epoch, with one slow, one quick, one at chance and one that collapses", "val_acc", []run{
			{[]float64{0.3, 0.6}, stable}, {[]float64{0.9, 0.98}, stable}, {[]float64{0.95, 0.95}, stable},
			{[]float64{0.09, 0.11}, untrained}, {[]float64{0.8, 0.1}, untrained}}},
		{"all learn within an epoch", "val_acc", []run{{[]float64{0.96, 0.96}, stable}, {[]float64{0.97, 0.98}, stable}}},
		{"unbalanced classes", "val_acc", []run{{[]float64{0.76, 0.76}, untrained}, {[]float64{0.84, 0.85}, stable}}},
		{"a loss at chance, whichever way its noise goes", "loss", []run{
			{[]float64{2.3, 0.1}, stable}, {[]float64{2.3, 1.7}, stable}, {[]float64{2.31, 2.29}, untrained},
			{[]float64{2.29, 2.31}, untrained}, {[]float64{2.3, 40}, record.Unstable}, {[]float64{2.3, 1e30}, record.Diverged}}},
		{"one that blew up in its first epoch and died", "loss", []run{
			{[]float64{1.5, 0.2}, stable}, {[]float64{0.4, 0.05}, stable}, {[]float64{0.3, 0.08}, stable}, {[]float64{500, 2.3}, untrained}}},
		{"a convex loss over many decades", "loss", []run{{[]float64{1, 1e-12}, stable}, {[]float64{1, 0.5}, stable}}},
		{"scores logged once", "accuracy", []run{
			{[]float64{0.95}, stable}, {[]float64{0.9}, stable}, {[]float64{0.7}, unjudged}, {[]float64{0.5}, untrained}}},
		{"values logged once", "value", []run{
			{[]float64{0.1}, stable}, {[]float64{1e9}, unjudged}, {[]float64{9e35}, record.Diverged}, {[]float64{math.Inf(1)}, record.Diverged}}},
		{"a lone value", "loss", []run{{[]float64{0.1}, unjudged}}},
		{"nothing to judge by", "seconds", []run{{[]float64{1, 2}, unjudged}, {[]float64{1, 3}, unjudged}}},
	} {
		metric, _ := Decide([]string{sweep.metric})
		for range 5 {
			random.Shuffle(len(sweep.runs), func(i, j int) { sweep.runs[i], sweep.runs[j] = sweep.runs[j], sweep.runs[i] })
			trials := make([]Trial, len(sweep.runs))
			for i, r := range sweep.runs {
				result := finished(map[string][]float64{sweep.metric: r.values})
				trials[i].Outcome = result.Outcome
				for _, c := range result.Chunks {
					if c.Metric == metric.Name {
						trials[i].Metric = c.Summarise()
					} else if c.Metric == record.Objective {
						trials[i].Loss = c.Summarise()
					}
				}
			}
			Judge(trials, metric)
			for i, r := range sweep.runs {
				if trials[i].Outcome != r.want {
					t.Fatalf("%s: %v is %s, want %s", sweep.what, r.values, trials[i].Outcome, r.want)
				}
			}
		}
	}
}
