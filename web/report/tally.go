package report

import (
	"cmp"
	"math"
	"slices"

	"tracker/db"
)

// tally combines the seeds of one setting after another.
type tally struct {
	room     int // the most numbers that a median keeps; 0 for all
	unstable int

	passes, iterations, gap, distance, rate, testLoss, loss middle
}

func (t *tally) summarise(s *setting) {
	for _, run := range s.runs {
		t.add(s, run, s.problem.tested)
	}
	t.settle(s)
}

// add counts a run that has ended.
func (t *tally) add(s *setting, run *db.Run, tested bool) {
	s.ended++
	outcome := State(run.Outcome)
	switch outcome {
	case Converged:
		s.converged++
	case Unstable:
		t.unstable++
	case Diverged:
		s.diverged++
	}
	// A seed that lacks a value is left out, unless it should have one and so has overflowed.
	note := func(m *middle, value float64, expected bool) {
		if outcome == Diverged || outcome == Unstable && expected && math.IsNaN(value) {
			value = infinity
		}
		if !math.IsNaN(value) {
			m.add(value, t.room)
		}
	}
	iterations, passes := run.IterationsToTolerance, run.PassesToTolerance
	if math.IsNaN(iterations) {
		iterations, passes = infinity, infinity
	}
	note(&t.iterations, iterations, false)
	note(&t.passes, passes, false)
	note(&t.gap, run.FinalRelativeGap, s.problem.judged)
	note(&t.loss, run.FinalObjective, true)
	note(&t.testLoss, run.FinalTestLoss, tested && !s.outside)
	note(&t.distance, run.FinalSquaredDistance, false)
	note(&t.rate, run.Rate, false)
}

// settle gives the setting its outcome and medians, and empties the tally. It fails if a median needed more room.
func (t *tally) settle(s *setting) (ok bool) {
	// The outcome is the middle seed's, or the worse of the middle two.
	switch n := s.ended; {
	case n == 0:
		s.outcome = Pending
	case 2*s.diverged >= n:
		s.outcome = Diverged
	case 2*(s.diverged+t.unstable) >= n:
		s.outcome = Unstable
	case 2*s.converged > n:
		s.outcome = Converged
	default:
		s.outcome = Stable
	}
	t.unstable, ok = 0, true
	take := func(m *middle) (value float64) {
		switch {
		case s.outcome == Diverged:
			value = infinity
		case m.count == s.diverged:
			value = missing
		default:
			value = m.median()
			ok = ok && !m.lost
		}
		*m = middle{near: m.near[:0]}
		return value
	}
	s.iterations, s.passes, s.gap, s.loss = take(&t.iterations), take(&t.passes), take(&t.gap), take(&t.loss)
	s.testLoss, s.distance, s.rate = take(&t.testLoss), take(&t.distance), take(&t.rate)
	return ok
}

// middle finds an exact median in bounded room, by keeping only the numbers near the median so far.
// Seeds come in no order of merit, so that of n numbers strays by only about √n places.
type middle struct {
	count, below int
	near         []repeated
	// Once narrowed, near takes only the numbers from low to high.
	narrowed  bool
	low, high float64
	lost      bool // the median has strayed from near
}

type repeated struct {
	value float64
	times int
}

func (m *middle) add(x float64, room int) {
	m.count++
	switch {
	case m.narrowed && x < m.low:
		m.below++
	case m.narrowed && x > m.high:
	default:
		if m.near = append(m.near, repeated{x, 1}); len(m.near) >= room && room > 0 {
			m.narrow(room / 4)
		}
	}
}

// narrow keeps so many values on each side of the median.
func (m *middle) narrow(reach int) {
	if !m.narrowed {
		m.narrowed, m.low, m.high = true, -infinity, infinity
	}
	m.sort()
	at, _ := m.find(m.count / 2)
	if end := at + reach + 1; end < len(m.near) {
		m.near, m.high = m.near[:end], m.near[end-1].value
	}
	if start := at - reach; start > 0 {
		for _, r := range m.near[:start] {
			m.below += r.times
		}
		m.near = slices.Delete(m.near, 0, start)
		m.low = m.near[0].value
	}
}

// sort also joins equal values.
func (m *middle) sort() {
	slices.SortFunc(m.near, func(a, b repeated) int { return cmp.Compare(a.value, b.value) })
	joined := m.near[:1]
	for _, r := range m.near[1:] {
		if last := &joined[len(joined)-1]; last.value == r.value {
			last.times += r.times
		} else {
			joined = append(joined, r)
		}
	}
	m.near = joined
}

// find returns the index in near of the number with a rank, or else of the nearest.
func (m *middle) find(rank int) (at int, found bool) {
	left := rank - m.below
	for i, r := range m.near {
		if left -= r.times; left < 0 {
			return i, rank >= m.below
		}
	}
	return len(m.near) - 1, false
}

func (m *middle) median() float64 {
	if m.count == 1 {
		return m.near[0].value
	}
	m.sort()
	low, hasLow := m.find((m.count - 1) / 2)
	high, hasHigh := m.find(m.count / 2)
	m.lost = !hasLow || !hasHigh
	return median([]float64{m.near[low].value, m.near[high].value})
}
