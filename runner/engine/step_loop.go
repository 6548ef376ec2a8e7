package engine

import (
	"sync"

	"tracker/runner/lanes"
	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// rowLoop takes the chained steps on dense rows that lie between a round's first and last, many in one call.
type rowLoop struct {
	*tile
	plain, measuring func() *lanes.Loop // nil where there is no such kernel
}

// newRowLoop returns nil for steps that no loop can take.
func (t *tile) newRowLoop() *rowLoop {
	plan := t.pack.plan
	onePass := t.pack.form.stepping == byChainedRow && plan.OnePass.Points == nil && plan.Correction != method.LessTable
	staged := t.pack.form.stepping == byStagesOnRow && plan.Chain != nil && !t.pack.train.Sparse()
	// Go cannot preempt a kernel, and on a large state the calls cost nothing.
	if !onePass && !staged || t.state.Large() || t.ownRows != nil {
		return nil
	}
	return &rowLoop{
		tile:      t,
		plain:     sync.OnceValue(func() *lanes.Loop { return t.newLoop(false) }),
		measuring: sync.OnceValue(func() *lanes.Loop { return t.newLoop(true) }),
	}
}

// takeMany is a tile's. A round's first step is left out, since no walk before it has read its row.
func (l *rowLoop) takeMany(i, most int) int {
	p, trace := l.pack, &l.pack.trace
	loop := l.plain
	count := l.unmeasured(i, most)
	logged := trace.log.onlyEveryDistance() && l.slot < len(trace.Ticks)
	if logged {
		loop = l.measuring
		count = min(most, len(trace.Ticks)-l.slot)
	}
	if i == 0 || count == 0 || loop() == nil {
		return 0
	}
	if logged {
		products := l.ownLanes(trace.products.Slice(l.slot, count))
		distances := l.ownLanes(trace.distances.Slice(l.slot, count))
		loop().Measure(products, distances, trace.log.DivergenceLimit)
	}
	taken := loop().Run(count, p.rows[i:], p.locations[i:], p.uniform[i*len(p.plan.Step.Uniform):])
	if logged {
		l.passSlots(i, taken)
		l.findDivergences(l.state.Vector(0), l.slot-1, 1)
	}
	return taken
}

func (t *tile) newLoop(measures bool) *lanes.Loop {
	p := t.pack
	s := lanes.LoopSetting{
		Measures: measures, Loss: p.loss.Scalar, State: t.state, Coefficients: t.numbers,
		Values: p.train.Values, Centre: p.optimum, Kept: t.storedSlopes, PackWidth: p.Width(), PrefetchAhead: p.draws.ahead,
	}
	s.PrefetchFrom, s.PrefetchTo = t.shareOfRow()
	parts := stepParts{{Action: compiler.SetUniform, Numbers: p.plan.Step.Uniform}}
	o := p.plan.OnePass
	if o != nil {
		parts.addOnePass(o)
		s.Slope, s.Out = t.number(o.Product), t.number(o.Product)
	} else {
		parts.addStages(p.plan.Step.Stages, p.plan.Chain)
		s.Slope = lanes.Ones
		s.Out = t.number(p.plan.Chain.Product.From)
	}
	s.Parts = parts
	return p.k.NewLoop(s)
}

// stepParts lists what chainedSteps or stagedRowSteps does in a step.
type stepParts []compiler.Part

func (s *stepParts) add(part compiler.Part) { *s = append(*s, part) }

func (s *stepParts) addOnePass(o *method.OnePass) {
	if o.Varies {
		s.addNumbers(o.Before)
	}
	s.addRead(method.Read{
		Slope: o.Slope, Point: o.Product, Gradient: o.Product, Loss: method.None,
		Reach: o.Reach, Shrink: o.Shrink, First: true,
	})
	s.add(compiler.Part{Action: compiler.WalkAndRead, Program: o.Program})
	s.addNumbers(o.After)
}

func (s *stepParts) addStages(stages []method.Stage, chain *method.Chain) {
	for i, stage := range stages {
		s.addNumbers(stage.Numbers)
		switch {
		case i == 0:
			for _, ahead := range append([]method.Ahead{chain.Product}, chain.Totals...) {
				s.add(compiler.Part{Action: compiler.CopyNumber, From: ahead.From, To: ahead.To})
			}
		case i == chain.Stage:
			s.add(compiler.Part{Action: compiler.WalkAndRead, Program: chain.Walk})
		case stage.Walk != nil:
			s.add(compiler.Part{Action: compiler.Walk, Program: stage.Walk})
		}
		for _, r := range stage.Reads {
			s.addRead(r)
		}
	}
}

func (s *stepParts) addNumbers(programs []*program.Program) {
	for _, p := range programs {
		s.add(compiler.Part{Action: compiler.Calculate, Program: p})
	}
}

func (s *stepParts) addRead(r method.Read) {
	if r.First {
		s.add(compiler.Part{Action: compiler.KeepProduct, From: r.Point})
	}
	if r.Loss != method.None {
		s.add(compiler.Part{Action: compiler.TakeLoss, From: r.Point, To: r.Loss})
	}
	switch {
	case r.Gradient == method.None:
	case r.Slope == method.Implicit:
		s.add(compiler.Part{Action: compiler.TakeImplicit, To: r.Point, Shrink: r.Shrink, Reach: r.Reach})
	default:
		s.add(compiler.Part{Action: compiler.TakeSlope, To: r.Point})
		if r.Slope.Corrected() {
			s.add(compiler.Part{Action: compiler.Correct, To: r.Point})
		}
	}
}
