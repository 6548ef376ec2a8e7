package engine

import (
	"tracker/runner/engine/predict"
	"tracker/runner/lanes"
	"tracker/runner/method"
)

// Costs are rough counts of one run's multiplications. They depend on neither the machine nor the
// optimum, since they decide what is logged by default and how a grid is cut into shards.
type Costs struct {
	Step, Distance, Evaluation float64
}

// Costs returns the costs of a run of the given form.
func (s *Spec) Costs(form Form) Costs {
	p := s.problem
	columns := float64(s.problem.Dimension())
	entries := s.rowWork(s.rowsHeld(), s.batchEntries())
	perRow := p.Model.Cost * float64(s.units())
	c := Costs{Distance: columns}
	touched := columns
	if form.lazy() {
		touched = 2 * s.batchWeights()
		c.Distance *= float64(1 + 2*s.lazyUpdate.Coefficients) // the iterate must be brought up to date
	}
	if form.updating == activeSetUpdates && !s.Plan.OnePass.Varies {
		// Steps in registers are cheap, but a distance makes every column take its step in memory.
		touched = min(columns, s.batchWeights()+columns/3)
		c.Distance += float64(2 * (columns - touched) * float64(s.Plan.Instructions()))
	}
	c.Evaluation = c.Distance + columns
	points := float64(s.Plan.Step.Work) / float64(s.Shared.Batch)
	c.Step = float64(points * (2*entries + float64(float64(s.rowsHeld())*perRow)))
	c.Step += float64(2 * touched * float64(s.Plan.Instructions()))
	c.Step += 2 * float64(s.edges()*s.Plan.Instructions())
	if s.counted() {
		c.Step += float64(s.Shared.Batch)
	}
	if s.solves() {
		c.Step += float64(20 * entries)
	}
	if p.Data == nil {
		return c
	}
	if hasSmallRoot(p) {
		c.Evaluation += float64(columns * min(columns, float64(Rows(p))) / 2)
	} else {
		c.Evaluation += s.rowWork(Rows(p), float64(len(p.Data.Train.Values))) + float64(float64(Rows(p))*perRow)
	}
	test := p.Data.Test
	if test != nil {
		c.Evaluation += s.rowWork(test.Rows, float64(len(test.Values))) + float64(2*float64(test.Rows)*perRow)
	}
	return c
}

// units counts a row's outputs and hidden values.
func (s *Spec) units() (count int) {
	if s.problem.Network == nil {
		return s.problem.Outputs()
	}
	for _, width := range s.problem.Network.Widths[1:] {
		count += width
	}
	return count
}

func (s *Spec) edges() int {
	if s.problem.Graph == nil {
		return 0
	}
	return len(s.problem.Graph.Edges)
}

// LaneBytes is about the memory that each run of a pack takes.
func (s *Spec) LaneBytes(form Form, k *lanes.Kernels) int64 {
	buffers := 3 // the pack's point and gradient, and the iterate at which a run diverged
	if !form.lazy() {
		buffers++ // the step's gradient
	}
	o := s.Plan.OnePass
	if o != nil && o.Points != nil {
		buffers += 2 // another point and its gradient
	}
	numbers := int64(s.problem.Dimension())*int64(s.Plan.Vectors+buffers) + int64(s.edges())*int64(s.Plan.EdgeVectors+1)
	if !predict.IsScalar(s.problem) {
		numbers += 2 * predict.LayerBlock * int64(s.units())
	}
	switch {
	case s.Plan.Correction == method.LessSnapshot && form.updating == scaledUpdates:
		numbers += 2 * int64(Rows(s.problem))
	case s.Plan.Correction != 0:
		numbers += int64(Rows(s.problem)) * int64(s.problem.Outputs())
	case s.solves():
		numbers += 2*int64(s.rowsHeld()) + 10*int64(min(float64(s.problem.Dimension()), s.batchEntries()))
	}
	if s.MixesSeeds() { // a lane's own rows, and its order of them
		held := 3
		if !predict.IsScalar(s.problem) {
			held += min(s.Shared.Batch, predict.LayerBlock)
		}
		numbers += int64(held*s.problem.Columns() + s.Shared.Rows/2)
	}
	if !s.Method.FullBatch {
		numbers += 2 * int64(s.batchEntries()) / int64(k.Register()) // the copy of a batch
	}
	return 8 * numbers
}

// PackWidth is the most runs that a pack of this form should have.
func (s *Spec) PackWidth(form Form, k *lanes.Kernels) int {
	// A step that walks all of a wide state is fastest where a column is a few cache lines.
	const mostBytes, walkedColumnBytes, narrowData = 96 << 20, 192, 1000
	p, width := s.problem, lanes.MaxWidth
	walks := !form.lazy() && s.samplesSparseRows() && float64(p.Dimension()) > max(narrowData, s.batchWeights())
	for width > k.Register() && int64(width)*s.LaneBytes(form, k) > mostBytes {
		width /= 2
	}
	for walks && width > max(k.Register(), 4) && 8*width*s.Plan.Vectors > walkedColumnBytes {
		width /= 2
	}
	if !predict.IsScalar(p) && !s.samplesSparseRows() {
		width = min(width, s.layeredWidth())
	}
	return width
}

// layeredWidth is narrow, since products of layers are as fast on one cache line of lanes as on four,
// and the state then stays nearer the processor.
func (s *Spec) layeredWidth() int {
	const line, cachedBytes = 8, 4 << 20
	if 8*2*line*s.Plan.Vectors*s.problem.Dimension() > cachedBytes {
		return line
	}
	return 2 * line
}

// solves reports whether implicit steps on rows go to the solver.
func (s *Spec) solves() bool {
	return s.Method.Implicit && s.problem.Data != nil && s.needsSolver()
}

// largestIndefiniteSolve bounds the smaller side of a batch whose joint step has a negative η:
// such a system is not definite, so it is factorised.
const largestIndefiniteSolve = 2000

// Decline says why the engine cannot take a run, or returns "".
func (s *Spec) Decline(lane Lane) string {
	p := s.problem
	switch {
	case p.Data == nil && s.Plan.Correction != 0:
		return "a quadratic has no rows, so there is no variance to reduce"
	case s.Method.Implicit && p.Network != nil:
		return "an implicit step has no unique solution on hidden layers, which are not convex"
	case s.Method.Implicit && !predict.IsScalar(p):
		return "an implicit step is solved only for models with one output"
	case s.Plan.Correction == method.LessTable && p.Network != nil:
		return "with hidden layers a row's gradient is not one slope, so a table cannot keep it"
	case lane.Eta >= 0:
	case p.L1 > 0 || p.Fused > 0:
		return "a negative η has no meaning with l1 or fused"
	case s.Method.Implicit && !p.Model.NegativeImplicitStep():
		return "an implicit step with a negative η is defined only for quadratic and linear models"
	case s.Form(lane).negativeStep && p.Data != nil && min(s.rowsHeld(), p.Dimension()) > largestIndefiniteSolve:
		return "a joint step with a negative η is limited to 2,000 rows or features"
	}
	return ""
}

// tileWidth is the number of lanes whose steps are taken together. On dense rows, one at a time, a
// step reads the whole state, so tiles that fit the first-level cache take turns on the same rows.
func tileWidth(p *Problem, spec *Spec) int {
	const cacheBytes = 28 << 10
	width := lanes.MaxWidth
	if !spec.singleRow() || p.train.Sparse() {
		return width
	}
	narrowest := 2 * p.k.Register()
	o := spec.Plan.OnePass
	if o != nil {
		narrowest = min(narrowest, p.k.LanesAtOnce(o.Program))
	}
	for width > max(narrowest, 4) && 8*width*spec.Plan.Vectors*p.Dimension() > cacheBytes {
		width /= 2
	}
	return width
}
