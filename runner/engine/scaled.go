package engine

import (
	"math"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// scaledColumns takes the sparse steps x ← c·x + k·g + push·gradient, in which only x moves.
// It stores w, with x = scale·w + pull·g, so that c and k act on two numbers and not on the columns.
type scaledColumns struct {
	tile        *tile
	drift       *program.Drift
	w, g        lanes.Array // g is empty for a step without one
	oneStep     []float64   // c, then k
	push        []float64
	scale, pull []float64
	now         int64

	factor []float64
	z, zg  lanes.Array
}

const leastScale, greatestScale = 1e-100, 1e100

// staysInScale reports whether steps that multiply by c seldom need a lane's scale to be reset.
func staysInScale(c float64) bool { return math.Abs(c-1) < 0.003 }

func newScaledColumns(t *tile, drift *program.Drift) *scaledColumns {
	s := &scaledColumns{
		tile: t, drift: drift, w: t.state.Vector(0), oneStep: make([]float64, 2*t.width),
		push: lanes.NewVector(t.width, 0), scale: lanes.NewVector(t.width, 1), pull: lanes.NewVector(t.width, 0),
		factor: lanes.NewVector(t.width, 0), zg: lanes.NewArray(1, t.width),
	}
	if g, has := drift.Fixed(); has {
		s.g = t.state.Vector(int(g))
	}
	return s
}

func (s *scaledColumns) setCoefficients(coefficients []float64) {
	s.drift.OneStep(s.oneStep, s.tile.width, coefficients)
	s.drift.Push(s.push, coefficients)
}

func (s *scaledColumns) beginEpoch()      {}
func (s *scaledColumns) stepsLeft() int64 { return longestWindow - s.now }

// combine sets out = scale·w + pull·g, for the vectors themselves or their products with rows.
func (s *scaledColumns) combine(out, w, g lanes.Array) {
	k := s.tile.pack.k
	k.Scale(out, s.scale, w)
	if s.g.Count > 0 {
		k.AddScaled(out, s.pull, g)
	}
}

func (s *scaledColumns) rowStep(i int, measure bool) {
	t, k, row := s.tile, s.tile.pack.k, &s.tile.pack.found[i].Row
	k.RowDot(t.z.At(0), s.w, row)
	if s.g.Count > 0 {
		k.RowDot(s.zg.At(0), s.g, row)
	}
	s.combine(t.z, t.z, s.zg)
	t.toSlope(i, measure)
	s.toMoves(t.z)
	k.SpreadRow(s.w, row, t.z.At(0))
}

func (s *scaledColumns) batchStep(rows []int32, measure bool) {
	t, k := s.tile, s.tile.pack.k
	b := t.batchOf(rows, false)
	s.z.Resize(b.Rows, t.width)
	s.zg.Resize(b.Rows, t.width)
	k.Dots(s.z, &b.Matrix, 0, s.w)
	if s.g.Count > 0 {
		k.Dots(s.zg, &b.Matrix, 0, s.g)
	}
	s.combine(s.z, s.z, s.zg)
	t.toSlopes(s.z, b.Labels, b.norms, rows, measure)
	s.toMoves(s.z)
	k.Spread(s.w, false, &b.Matrix, 0, s.z)
}

// toMoves applies c and k, and turns each row's slope into the multiple of it that w must gain.
func (s *scaledColumns) toMoves(slopes lanes.Array) {
	width := s.tile.width
	scale, pull, c, k := s.scale[:width], s.pull[:width], s.oneStep[:width], s.oneStep[width:][:width]
	for lane := range scale {
		scale[lane], pull[lane] = scale[lane]*c[lane], float64(pull[lane]*c[lane])+k[lane]
		if !(scale[lane] > leastScale && scale[lane] < greatestScale) {
			s.reset(lane)
		}
	}
	kernels := s.tile.pack.k
	kernels.Divide(lanes.One(s.factor), lanes.One(s.push), lanes.One(s.scale))
	kernels.Scale(slopes, s.factor, slopes)
	s.now++
}

// reset brings one lane up to date, for a step whose c strays further than its first did.
func (s *scaledColumns) reset(lane int) {
	for j := range s.w.Count {
		w := &s.w.At(j)[lane]
		if *w *= s.scale[lane]; s.g.Count > 0 {
			*w = math.FMA(s.pull[lane], s.g.At(j)[lane], *w)
		}
	}
	s.scale[lane], s.pull[lane] = 1, 0
}

// offset keeps x as it is while the table's mean, which is g, gains change × row.
func (s *scaledColumns) offset(row *lanes.Row, change []float64) {
	if g, has := s.drift.Fixed(); !has || s.tile.pack.form.slope != method.LessTable || int(g) != s.tile.pack.recorder.MeanGradient() {
		return
	}
	for lane := range s.factor {
		s.factor[lane] = -change[lane] * s.pull[lane] / s.scale[lane]
	}
	s.tile.pack.k.SpreadRow(s.w, row, s.factor)
}

func (s *scaledColumns) peek(out lanes.Array) {
	for from := 0; from < out.Count; from += columnBlock {
		count, g := min(columnBlock, out.Count-from), s.g
		if g.Count > 0 {
			g = g.Slice(from, count)
		}
		s.combine(out.Slice(from, count), s.w.Slice(from, count), g)
	}
}

func (s *scaledColumns) settle() {
	s.peek(s.w)
	s.tile.pack.k.Flush(s.w)
	copy(s.scale, lanes.Ones)
	clear(s.pull)
	s.now = 0
}

func (s *scaledColumns) save(lane int, to *Saved) {
	to.Scale, to.Pull, to.Now = s.scale[lane], s.pull[lane], int32(s.now)
}

func (s *scaledColumns) restore(lane int, from *Saved) {
	s.scale[lane], s.pull[lane], s.now = from.Scale, from.Pull, int64(from.Now)
}
