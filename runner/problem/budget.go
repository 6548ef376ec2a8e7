package problem

import "tracker/runner/portable"

// budget limits the products with wide data. It counts numbers read, not time, so that the answer
// does not depend on the machine.
type budget struct{ work, workLimit int }

// outOfWork reports whether the solver must stop with what it has.
func (s *solver) outOfWork() bool { return s.ctx.Err() != nil || s.work > s.workLimit }

// tooSlow reports whether a step was so costly, and gained so little, that at its pace the work
// would run out short of a stationary point. workBefore is the work done before it.
func (b *budget) tooSlow(before, after *point, workBefore int) bool {
	cost := b.work - workBefore
	if after.stationary() || cost < b.workLimit/10 {
		return false
	}
	stepsLeft := float64(b.workLimit-b.work) / float64(cost)
	pace := min(1, after.relativeResidual/before.relativeResidual)
	return after.relativeResidual*portable.Pow(pace, stepsLeft) > stationaryResidual
}
