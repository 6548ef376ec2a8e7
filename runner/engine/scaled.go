package engine

import (
	"math"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// scaledColumns takes the sparse steps x ← c·x + k·g + push·gradient, in which only x moves, and g,
// if there is one, is the mean gradient. It stores w, with x = scale·w + pull·g, so that c and k act
// on two numbers and not on the columns.
type scaledColumns struct {
	tile  *tile
	drift *program.Drift
	w, g  lanes.Array // g is empty for a step without one
	both  lanes.Array // w and g as one vector, so that one walk along a row serves both

	oneStep     []float64 // c, then k
	push        []float64
	scale, pull []float64
	now         int64

	z             lanes.Array
	pair, factor  []float64
	labels, norms []float64
}

const leastScale, greatestScale = 1e-100, 1e100

// staysInScale reports whether a window of steps that multiply by c keeps the scale within those bounds.
func staysInScale(c float64) bool { return math.Abs(c-1) < 0.003 }

func newScaledColumns(t *tile, drift *program.Drift) *scaledColumns {
	s := &scaledColumns{
		tile: t, drift: drift, w: t.state.Vector(0), both: t.state.Vector(0), oneStep: make([]float64, 2*t.width),
		push: lanes.NewVector(t.width, 0), scale: lanes.NewVector(t.width, 1), pull: lanes.NewVector(t.width, 0),
		pair: lanes.NewVector(2*t.width, 0), factor: lanes.NewVector(t.width, 0),
		z: lanes.NewArray(t.pack.spec.Shared.Batch, t.width),
	}
	if _, has := drift.Fixed(); has {
		s.g, s.both = t.state.Vector(1), t.state.FirstTwo()
	}
	return s
}

func (s *scaledColumns) setCoefficients(coefficients []float64) {
	s.drift.OneStep(s.oneStep, s.tile.width, coefficients)
	s.drift.Push(s.push, coefficients)
}

func (s *scaledColumns) beginEpoch()      {}
func (s *scaledColumns) stepsLeft() int64 { return longestWindow - s.now }

func (s *scaledColumns) step(first int, measure bool) {
	t, p, k := s.tile, s.tile.pack, s.tile.pack.k
	rows, found := p.rows[first:][:s.z.Count], p.found[first:][:s.z.Count]
	ofW, ofG := s.pair[:t.width], s.pair[t.width:]
	s.labels, s.norms = s.labels[:0], s.norms[:0]
	for i := range found {
		t.prefetch(first + i)
		k.RowDot(s.pair, s.both, &found[i].Row)
		s.combine(s.z.Slice(i, 1), lanes.One(ofW), lanes.One(ofG))
		s.labels, s.norms = append(s.labels, found[i].label[0]), append(s.norms, found[i].norm[0])
	}
	s.advance()
	t.toSlopes(s.z, s.labels, s.norms, rows, measure)
	k.Scale(s.z, s.factor, s.z)

	for i := range found {
		if p.form.slope != method.LessTable {
			k.SpreadRow(s.w, &found[i].Row, s.z.At(i))
			continue
		}
		// As the table's mean moves, w must make up for it.
		t.keepSlope(i, rows[i], ofG)
		for lane, move := range s.z.At(i) {
			ofW[lane] = move - ofG[lane]*s.pull[lane]/s.scale[lane]
		}
		k.SpreadRow(s.both, &found[i].Row, s.pair)
	}
}

// combine sets out = scale·w + pull·g, for the vectors themselves or their products with a row.
func (s *scaledColumns) combine(out, w, g lanes.Array) {
	k := s.tile.pack.k
	k.Scale(out, s.scale, w)
	if s.g.Count > 0 {
		k.AddScaled(out, s.pull, g)
	}
}

// advance applies c and k, and sets factor to the multiple of a row's slope that w must gain.
func (s *scaledColumns) advance() {
	width := s.tile.width
	scale, pull, c, k := s.scale[:width], s.pull[:width], s.oneStep[:width], s.oneStep[width:][:width]
	for lane := range scale {
		scale[lane], pull[lane] = scale[lane]*c[lane], float64(pull[lane]*c[lane])+k[lane]
		if !(scale[lane] > leastScale && scale[lane] < greatestScale) {
			s.reset(lane)
		}
	}
	s.tile.pack.k.Divide(lanes.One(s.factor), lanes.One(s.push), lanes.One(s.scale))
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

func (s *scaledColumns) peek(out lanes.Array) {
	s.tile.eachBlock(func(from, count int) {
		g := s.g
		if g.Count > 0 {
			g = g.Slice(from, count)
		}
		s.combine(out.Slice(from, count), s.w.Slice(from, count), g)
	})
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
