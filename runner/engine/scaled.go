package engine

import (
	"math"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// scaledColumns takes the sparse steps x ← c·x + k·g + push·gradient, in which only x moves, and g,
// if there is one, is the mean gradient. It stores w, with x = scale·w + pull·g, so that c and k act
// on two numbers and not on the columns.
type scaledColumns struct {
	*lanes.Scaled
	tile   *tile
	drift  *program.Drift
	w, g   lanes.Array // g is empty for a step without one
	now    int64
	steady bool // every lane's c stays as it is for the epoch, and in scale

	oneStep       []float64 // c, then k
	z             lanes.Array
	labels, norms []float64
}

const leastScale, greatestScale = 1e-100, 1e100

// staysInScale reports whether a window of steps that multiply by c keeps the scale within those bounds.
func staysInScale(c float64) bool { return math.Abs(c-1) < 0.003 }

func newScaledColumns(t *tile, drift *program.Drift) *scaledColumns {
	p := t.pack
	correction := map[method.Slope]lanes.Correction{method.LessSnapshot: lanes.Snapshot, method.LessTable: lanes.Table}[p.form.slope]
	s := &scaledColumns{
		Scaled: p.k.NewScaled(t.state, correction, p.loss), tile: t, drift: drift, w: t.state.Vector(0),
		oneStep: make([]float64, 2*t.width), z: lanes.NewArray(p.spec.Shared.Batch, t.width),
	}
	if correction != lanes.Plain {
		s.g = t.state.Vector(1)
	}
	return s
}

func (s *scaledColumns) setCoefficients(coefficients []float64) {
	s.drift.OneStep(s.oneStep, s.tile.width, coefficients)
	copy(s.K, s.oneStep[copy(s.C, s.oneStep):])
	s.drift.Push(s.Push, coefficients)
}

func (s *scaledColumns) beginEpoch() {
	s.steady = !s.tile.pack.form.varies && !slices.ContainsFunc(s.C, func(c float64) bool { return !staysInScale(c) })
}

func (s *scaledColumns) stepsLeft() int64 { return longestWindow - s.now }

// hurry takes the first so many steps in one call if it can, and returns how many it took.
// A wide pack gains nothing: its time goes to memory.
func (s *scaledColumns) hurry(steps int) int {
	t, p := s.tile, s.tile.pack
	if s.z.Count > 1 || t.width > 8 || !s.steady || p.form.slope == method.Implicit || steps == 0 {
		return 0
	}
	s.Steps(&p.train.Examples, t.kept, p.rows, steps)
	s.now += int64(steps)
	return steps
}

func (s *scaledColumns) step(first int, measure bool) {
	t, p := s.tile, s.tile.pack
	rows, found := p.rows[first:][:s.z.Count], p.found[first:][:s.z.Count]
	s.labels, s.norms = s.labels[:0], s.norms[:0]
	for i := range found {
		t.prefetch(first + i)
		s.Dot(s.z.At(i), &found[i].Row)
		s.labels, s.norms = append(s.labels, found[i].label[0]), append(s.norms, found[i].norm[0])
	}
	s.Advance()
	if s.now++; !s.steady {
		s.keepInScale()
	}
	t.toSlopes(s.z, s.labels, s.norms, rows, measure)
	for i := range found {
		if p.form.slope == method.LessTable {
			t.keepSlope(i, rows[i], t.change)
		}
		s.Move(s.z.At(i), t.change, &found[i].Row)
	}
}

// keepInScale brings up to date each lane whose c has strayed further than its first did.
func (s *scaledColumns) keepInScale() {
	for lane, scale := range s.Scale {
		if scale > leastScale && scale < greatestScale {
			continue
		}
		for j := range s.w.Count {
			w := &s.w.At(j)[lane]
			if *w *= scale; s.g.Count > 0 {
				*w = math.FMA(s.Pull[lane], s.g.At(j)[lane], *w)
			}
		}
		s.Scale[lane], s.Pull[lane], s.Factor[lane] = 1, 0, s.Push[lane]
	}
}

func (s *scaledColumns) peek(out lanes.Array) {
	k := s.tile.pack.k
	s.tile.eachBlock(func(from, count int) {
		if k.Scale(out.Slice(from, count), s.Scale, s.w.Slice(from, count)); s.g.Count > 0 {
			k.AddScaled(out.Slice(from, count), s.Pull, s.g.Slice(from, count))
		}
	})
}

func (s *scaledColumns) settle() {
	s.peek(s.w)
	s.tile.pack.k.Flush(s.w)
	copy(s.Scale, lanes.Ones)
	clear(s.Pull)
	s.now = 0
}

func (s *scaledColumns) save(lane int, to *Saved) {
	to.Scale, to.Pull, to.Now = s.Scale[lane], s.Pull[lane], int32(s.now)
}

func (s *scaledColumns) restore(lane int, from *Saved) {
	s.Scale[lane], s.Pull[lane], s.now = from.Scale, from.Pull, int64(from.Now)
}
