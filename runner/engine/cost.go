package engine

import (
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/problem"
)

// Costs are rough counts of one run's multiplications. They depend on neither the machine nor the
// optimum, since they decide what is logged by default and how a grid is cut into shards.
type Costs struct {
	Step, Distance, Evaluation float64
}

// Costs returns the costs of a run of the given form.
func (f *Former) Costs(form Form) Costs {
	p, columns := f.problem, float64(f.problem.Dimension())
	entries, perRow := batchEntries(p, f.spec), p.Model.RowCost
	c, touched := Costs{Distance: columns}, columns
	if form.laziness != eager {
		touched = 2 * entries
		c.Distance *= float64(1 + 2*f.drift.Coefficients) // the iterate must be brought up to date
	}
	c.Evaluation = c.Distance + columns
	c.Step = 2*entries + float64(f.spec.rowsHeld())*perRow + 2*touched*float64(len(form.program.Instructions))
	if f.spec.counted() {
		c.Step += float64(f.spec.Shared.Batch)
	}
	if form.slope == method.Solved && p.Data != nil {
		c.Step += 20 * entries
	}
	if p.Data == nil {
		return c
	}
	if hasSmallRoot(p) {
		c.Evaluation += columns * min(columns, float64(Rows(p))) / 2
	} else {
		c.Evaluation += float64(len(p.Data.Train.Values)) + float64(Rows(p))*perRow
	}
	if test := p.Data.Test; test != nil {
		c.Evaluation += float64(len(test.Values)) + 2*float64(test.Rows)*perRow
	}
	return c
}

// LaneBytes is about the memory that each run of a pack takes.
func (f *Former) LaneBytes(form Form) int64 {
	buffers := 3 // the pack's point and gradient, and the iterate at which a run escaped
	if form.laziness == eager {
		buffers++ // the step's gradient
	}
	numbers := int64(f.problem.Dimension()) * int64(f.recorder.Vectors()+buffers)
	switch {
	case form.slope == method.LessSnapshot && form.laziness == scaled:
		numbers += 2 * int64(Rows(f.problem))
	case form.slope.Corrected():
		numbers += int64(Rows(f.problem))
	case form.slope == method.Solved:
		numbers += 2*int64(f.spec.rowsHeld()) + 10*int64(min(float64(f.problem.Dimension()), batchEntries(f.problem, f.spec)))
	}
	if !f.spec.Method.FullBatch {
		numbers += 2 * int64(batchEntries(f.problem, f.spec)) / int64(f.k.Register()) // the copy of a batch
	}
	return 8 * numbers
}

// PackWidth is the most runs that a pack of this form should have.
func (f *Former) PackWidth(form Form) int {
	// A step that walks all of a wide state is fastest where a column is a few cache lines.
	const mostBytes, walkedColumnBytes, narrowData = 96 << 20, 192, 1000
	p, width := f.problem, lanes.MaxWidth
	walks := form.laziness == eager && p.Data != nil && p.Data.Train.Sparse() && !f.spec.Method.FullBatch &&
		float64(p.Dimension()) > max(narrowData, batchEntries(p, f.spec))
	for width > f.k.Register() && int64(width)*f.LaneBytes(form) > mostBytes {
		width /= 2
	}
	for walks && width > max(f.k.Register(), 4) && 8*width*f.recorder.Vectors() > walkedColumnBytes {
		width /= 2
	}
	return width
}

// readsFewColumns reports whether a step's rows are worth looking at apart from the other columns.
func readsFewColumns(p *problem.Problem, spec *Spec, form Form) bool {
	return p.Data != nil && p.Data.Train.Sparse() && !spec.Method.FullBatch &&
		(spec.Shared.Batch == 1 || form.slope == method.Solved || 3*batchEntries(p, spec) < float64(p.Dimension()))
}

// largestBackwardSolve bounds the smaller side of a batch whose joint step has a negative η:
// such a system is not definite, so it is factorised.
const largestBackwardSolve = 2000

// Decline says why the engine cannot take a run of this form, or returns "".
func (f *Former) Decline(lane Lane, form Form) string {
	p := f.problem
	switch {
	case p.Data == nil && form.slope.Corrected():
		return "a quadratic has no rows, so there is no variance to reduce"
	case lane.Eta >= 0:
	case p.L1 > 0:
		return "a negative η has no meaning with l1"
	case f.spec.Method.Implicit && !p.Model.NegativeImplicitStep:
		return "an implicit step with a negative η is defined only for quadratic and linear models"
	case form.backward && p.Data != nil && min(f.spec.rowsHeld(), p.Dimension()) > largestBackwardSolve:
		return "a joint step with a negative η is limited to 2,000 rows or features"
	}
	return ""
}

// tileWidth is the number of lanes whose steps are taken together. On dense rows, one at a time, a
// step reads the whole state, so tiles that fit the first-level cache take turns on the same rows.
func tileWidth(p *Problem, spec *Spec, form Form, vectors int) int {
	const cacheBytes = 28 << 10
	width := lanes.MaxWidth
	if p.Data != nil && !p.Data.Train.Sparse() && spec.takesSingleRows(form) {
		narrowest := min(p.k.Together(form.program), 2*p.k.Register())
		for width > max(narrowest, 4) && 8*width*vectors*p.Dimension() > cacheBytes {
			width /= 2
		}
	}
	return width
}

func (s *Spec) takesSingleRows(form Form) bool {
	return s.Shared.Batch == 1 && !s.Method.FullBatch && form.slope != method.Solved
}
