package outside

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"tracker/runner/record"
)

// Metric is a series that says how good a run is.
type Metric struct {
	Name    string // "" for none
	Highest bool   // more is better
}

// Decide picks the series by which a sweep is ranked and judged, unless the user says otherwise. Validation comes
// before testing and that before training. Then a score comes before a loss, since chance shows more plainly in it.
func Decide(names []string) (_ Metric, ok bool) {
	type candidate struct {
		Metric
		split, kind int
	}
	var candidates []candidate
	for _, name := range names {
		words := wordsOf(name)
		kind := kindOf(words)
		if kind < 0 || IsSystem(name) || hasAny(words, notMeasures...) {
			continue
		}
		split := splitOf(words)
		// Without held-out data, the objective is what a method sets out to lower.
		if split >= training && slices.Contains([]string{"objective", "value"}, strings.ToLower(name)) {
			split--
		}
		candidates = append(candidates, candidate{Metric{name, measures[kind].highest}, split, kind})
	}
	if len(candidates) == 0 {
		return Metric{}, false
	}
	perBatch := func(c candidate) int {
		return len(slices.DeleteFunc(wordsOf(c.Name), func(word string) bool { return word != "step" && word != "batch" }))
	}
	return slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.split-b.split, a.kind-b.kind, perBatch(a)-perBatch(b),
			len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
	}).Metric, true
}

// MoreIsBetter says which way a series is better, if its name is that of a score or a loss.
func MoreIsBetter(name string) (highest, known bool) {
	words := wordsOf(name)
	kind := kindOf(words)
	if kind < 0 || IsSystem(name) || hasAny(words, notMeasures...) || slices.Equal(words, []string{"value"}) {
		return false, false
	}
	return measures[kind].highest, true
}

// LossAmong picks the series that says how a run went, or is "".
func LossAmong(names []string) string {
	for _, matches := range []func(string) bool{
		func(name string) bool { return name == record.Objective },
		func(name string) bool { return name == "loss" },
		func(name string) bool { return strings.Contains(name, "loss") && strings.Contains(name, "train") },
		func(name string) bool { return strings.Contains(name, "loss") },
	} {
		for _, name := range slices.Sorted(slices.Values(names)) {
			if matches(strings.ToLower(name)) {
				return name
			}
		}
	}
	return ""
}

// measures are the words that name a metric, the most telling first.
var measures = []struct {
	highest bool
	words   []string
}{
	{true, []string{"accuracy", "acc", "top1", "acc1"}},
	{true, []string{
		"auc", "auroc", "f1", "map", "iou", "miou", "dice", "bleu", "rouge", "rougel", "psnr", "reward", "return",
	}},
	{false, []string{"rmse"}},
	{false, []string{"loss", "objective", "nll", "logloss", "mlogloss", "perplexity", "ppl", "cost"}},
	{false, []string{"mse", "mae", "error", "err", "wer", "cer"}},
	{true, []string{"r2", "score", "precision", "recall"}},
	{false, []string{"value"}}, // Optuna's, which minimises unless it is told otherwise
	{false, []string{"gap", "suboptimality", "residual", "distance"}},
}

// notMeasures mark a series that is about a metric, or about the training itself, such as loss_scale.
var notMeasures = []string{
	"std", "var", "scale", "weight", "time", "runtime", "rank", "lr", "count", "grad", "gradient",
}

// kindOf is an index of measures, or -1. A loss stays one whatever it is of, as dice_loss does.
func kindOf(words []string) int {
	if slices.Contains(words, "value") && len(words) > 1 {
		words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "value" })
	}
	for kind, measure := range measures {
		if hasAny(words, measure.words...) && !(measure.highest && hasAny(words, "loss", "error", "err")) {
			return kind
		}
	}
	return -1
}

// The data that a metric is measured on.
const (
	validation = 2 * iota
	test
	training
)

func splitOf(words []string) int {
	switch {
	case hasAny(words, "val", "valid", "validation", "eval", "dev", "cv"):
		return validation
	case hasAny(words, "test", "holdout"):
		return test
	}
	return training
}

// wordsOf cuts "val/top1_acc" or "valLoss" into words in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var before rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(before) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		before = r
	}
	cut := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	// The uncut words are for such names as mAP.
	words := cut(strings.ToLower(name))
	for _, word := range cut(spaced.String()) {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// IsSystem reports whether MLflow's client logs a series by itself, with steps that count its samples.
func IsSystem(name string) bool { return strings.HasPrefix(name, "system/") }
