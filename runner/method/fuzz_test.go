package method

import (
	"errors"
	"maps"
	"math"
	"runtime"
	"strings"
	"testing"
)

// use compiles a definition and, if it is sound, plans it in every way.
func use(t *testing.T, d Definition) error {
	m, err := Compile(d)
	if err != nil {
		if !errors.As(err, new(*Mistake)) {
			t.Fatalf("%v has no place", err)
		}
		return err
	}
	penalised := Shared{Batch: 3, L2: 0.1, L1: 0.1, Fused: 0.1, GraphNorm: 4, Mu: 0.1, Schedule: Schedule{"cosine", 0.1}}
	for _, s := range []Shared{{Batch: 1}, penalised} {
		s.Rows = 10
		s.L = 1
		s.Parameters = m.Parameters
		for _, o := range []Options{
			{SolveProximal: true}, {HasRows: true, SingleRows: s.Batch == 1, SolveProximal: s.L1 > 0},
		} {
			p := m.Plan(s, o)
			eta, beta := p.Complete(math.NaN(), math.NaN())
			p.Decline(eta, beta)
			at := Time{Steps: 10, EpochLength: p.EpochLength(1, 0)}
			p.NumbersAt(eta, beta, at, nil)
			p.Uniform(&p.Step, at, nil)
			if p.Step.Work < 1 || at.EpochLength < 1 {
				t.Fatalf("a step reads %d rows, and an epoch has %d steps, so no budget would end", p.Step.Work, at.EpochLength)
			}
		}
	}
	return nil
}

func FuzzRule(f *testing.F) {
	for _, m := range All() {
		f.Add(m.Start, m.EpochStart, m.Step, m.EpochEnd, m.EpochLength, m.DefaultEta, strings.Join(m.Log, " "), m.FullBatch)
	}
	for line := range faultyLines {
		f.Add("", "", "g = gradient(x)\n"+line, "", "", "", "", false)
	}
	parameters := map[string]float64{}
	for _, m := range All() {
		maps.Copy(parameters, m.Parameters)
	}
	delete(parameters, "alpha") // Katyusha sets it
	f.Fuzz(func(t *testing.T, start, epochStart, step, epochEnd, epochLength, formula, log string, fullBatch bool) {
		use(t, Definition{
			Start: start, EpochStart: epochStart, Step: step, EpochEnd: epochEnd, EpochLength: epochLength,
			DefaultEta: formula, Log: strings.Fields(log), FullBatch: fullBatch, Parameters: parameters,
		})
	})
}

// Memory stands in for time here, since all the work on a rule makes nodes, terms or strings.
func TestGreatRulesTakeLittleMemory(t *testing.T) {
	const megabyte = 1 << 20
	nested := func(before, middle, after string, depth int) string {
		return strings.Repeat(before, depth) + middle + strings.Repeat(after, depth)
	}
	states := repeated("v# = v# + x\n", MaxStateVectors-1)
	for name, c := range map[string]struct {
		step  string
		sound bool
	}{
		"doubling":        {repeated("x = x + x\n", 330) + descend, true},
		"squaring":        {repeated("x = x * x\n", 330) + descend, true},
		"powers":          {"x = gradient(" + nested("(", "x", "**4)", 490) + ")", true},
		"totals in a row": {repeated("x = x / norm(x)\n", 245) + descend, true},
		"wide sums": {
			states + repeated("v# = v# + t * x; x = x + eta * v#\n", 15) +
				repeated("x = v1 + t * x; v1 = v2 + t * x\n", 75) + descend,
			true,
		},
		"reads and totals": {
			states + repeated("x = prox(v# - loss(x) * x, norm(x))\n", 14) + repeated("x = x / sum(x)\n", 190) + descend, true,
		},
		"many states":      {repeated("k# = k# * 2\n", 55) + repeated("x = x + x\n", 270) + descend, true},
		"parentheses":      {"x = gradient(" + nested("(", "x", ")", 4900) + ")", true},
		"signs":            {"x = " + strings.Repeat("-", 9000) + "gradient(x)", false},
		"chains in chains": {"x = gradient(x) * " + nested("(1 < ", "t", " < 2)", 500), false},
		"a chain's call":   {"x = " + nested("(1 < ", "t", " < 2)", 500) + "(x)", false},
		"a megabyte of (":  {"x = " + strings.Repeat("(\n", megabyte/2), false},
		"one long (":       {"x = (" + strings.Repeat("\n", megabyte), false},
		"a megabyte of ;":  {strings.Repeat("x=x;", megabyte/4), false},
		"a very long name": {strings.Repeat("a", megabyte) + " = 1\n" + descend + " * " + strings.Repeat("c", 9000), false},
		"long targets":     {repeated(strings.Repeat("a", 1000)+"# = 1\n", 900) + descend, true},
		"many long names": {
			repeated(strings.Repeat("a", 1000)+"# = 1\n", 900) + descend + " * " + strings.Repeat("c", 9000), false,
		},
		"a megabyte of a #": {strings.Repeat("#\n", megabyte/2) + descend, true},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			err := use(t, Definition{Step: c.step})
			runtime.ReadMemStats(&after)
			used := (after.TotalAlloc - before.TotalAlloc) / megabyte
			if (err == nil) != c.sound || used > 200 {
				t.Errorf("it allocates %d MB in all, and its mistake is %.100v", used, err)
			}
		})
	}
}
