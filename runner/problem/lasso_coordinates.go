package problem

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/problem/linalg"
)

const leastSweeps, mostSweeps = 10, 2560

// descendByCoordinates solves a problem with l1 by Newton steps whose models are minimised roughly, a weight at a time.
// That costs far less than the active-set method, to which it leaves what it cannot finish.
func (s *solver) descendByCoordinates(here *point) *point {
	columns := linalg.Transpose(s.a, nil)
	random := rand.New(rand.NewPCG(1, 2))
	sweeps, stuck := leastSweeps, 0
	limit := s.workLimit / 5 * 4
	if s.narrow { // about what the active-set method would cost
		limit = min(limit, int(10*linalg.FactoringCost(s.a))*linalg.ProductWork(s.a))
	}
	for steps := 0; steps < maxNewtonSteps && s.work < limit && !s.outOfWork(); steps++ {
		var movable []int
		for j, g := range here.gradient {
			if here.x[j] != 0 || math.Abs(g) > s.L1 {
				movable = append(movable, j)
			}
		}
		random.Shuffle(len(movable), func(j, k int) { movable[j], movable[k] = movable[k], movable[j] })
		movable = linalg.ByLength(columns, movable)
		m := &coordinateDescent{solver: s, limit: limit, random: random,
			x: gather(here.x, movable), gradient: gather(here.gradient, movable),
			h: linalg.NewCoordinates(columns, here.curvatures, movable, &s.work)}
		moves, converged := m.minimise(here.tolerance(0.03), sweeps)
		step := make([]float64, len(here.x))
		for k, j := range movable {
			step[j] = moves[k]
		}
		t := 1.0
		if !s.Model.LeastSquares() {
			t = s.lineSearch(here, step, linalg.Times(s.a, step), false)
		}
		next := s.at(here.moved(t, step))
		if !next.better(here) {
			break
		}
		if !converged {
			// While the weights that may move are still changing, long sweeps would be wasted.
			if sweeps < mostSweeps {
				sweeps = min(2*sweeps, mostSweeps)
			} else if slices.EqualFunc(here.x, next.x, sameSign) {
				stuck++ // once no sign changes, what is left is better solved as a system
			}
		}
		here, next = next, here
		if here.settled(next) || stuck == 2 {
			break
		}
	}
	return here
}

func sameSign(x, y float64) bool { return cmp.Compare(x, 0) == cmp.Compare(y, 0) }

// coordinateDescent minimises gᵀp + pᵀ(H + l2·I)p/2 + l1‖x + p‖₁ over the step p of some weights.
type coordinateDescent struct {
	*solver
	h           *linalg.Coordinates
	random      *rand.Rand
	limit       int // on work
	x, gradient []float64
}

// minimise sweeps until the moves have shrunk by the factor tolerance, and reports whether they did. A random
// order makes it blind to the great eigenvalues that common words cause. Nesterov's momentum from sweep to
// sweep, dropped whenever the model rises, brings the cost of the small ones down to its square root.
func (m *coordinateDescent) minimise(tolerance float64, sweeps int) (step []float64, converged bool) {
	step = make([]float64, len(m.x))
	before := make([]float64, len(m.x))
	var order []int
	for j, curvature := range m.h.Diagonal {
		if curvature+m.L2 > 0 {
			order = append(order, j)
		}
	}
	var first, last, streak float64
	for ; sweeps > 0 && m.work < m.limit && !m.outOfWork(); sweeps-- {
		momentum := max(0, (streak-2)/(streak+1))
		linalg.Extrapolate(step, before, momentum)
		m.h.Extrapolate(momentum)
		// Runs of neighbours keep the reading of memory in order, and mix well enough.
		runs := slices.Collect(slices.Chunk(order, 1+min(len(order)/256, 15)))
		gain := 0.0
		for _, run := range m.random.Perm(len(runs)) {
			for k, j := range runs[run] {
				moved, idle := m.move(j, step[j])
				gain += float64((m.h.Diagonal[j] + m.L2) * (moved - step[j]) * (moved - step[j]))
				step[j] = moved
				if idle && m.x[j]+before[j] == 0 {
					runs[run][k] = -1
				}
			}
		}
		order = slices.DeleteFunc(order, func(j int) bool { return j < 0 })
		first = max(first, gain)
		if gain <= tolerance*tolerance*first {
			return step, true
		}
		value := m.value(step)
		streak++
		if value > last {
			streak = 0
		}
		last = value
	}
	return step, false
}

// move takes weight j's step from p to its best value. It reports whether the weight rests at zero by a clear margin.
func (m *coordinateDescent) move(j int, p float64) (moved float64, idle bool) {
	curvature := m.h.Diagonal[j] + m.L2
	x := m.x[j] + p
	slope := m.gradient[j] + float64(m.L2*p) + m.h.ProductAt(j)
	moved = -m.x[j]
	force := float64(curvature*x) - slope
	if math.Abs(force) > m.L1 {
		moved = p - (slope+math.Copysign(m.L1, force))/curvature // a short step keeps its digits
	}
	if moved != p {
		m.h.Move(j, moved-p)
	}
	return moved, x == 0 && math.Abs(slope) <= 0.8*m.L1
}

// value is the model less its value at p = 0.
func (m *coordinateDescent) value(step []float64) float64 {
	value := m.h.QuadraticTerm()
	for j, p := range step {
		x := m.x[j]
		value += float64(m.L2 / 2 * p * p)
		if x*(x+p) > 0 {
			value += float64((m.gradient[j] + math.Copysign(m.L1, x)) * p)
		} else {
			value += float64(m.gradient[j]*p) + float64(m.L1*(math.Abs(x+p)-math.Abs(x)))
		}
	}
	return value
}
