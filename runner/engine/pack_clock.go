package engine

import "context"

// Clock is how far a pack has come.
type Clock struct {
	Iteration int64
	Work      int64 // rows read
	Epochs    int64 // begun so far; a method without epochs has one
	EpochEnd  int64 // the iteration at which the next begins
	Length    int64 // of this epoch
}

// beginEpoch charges the passes that come before an epoch's first step.
func (c *Clock) beginEpoch(s *Spec) {
	if c.Epochs == 0 {
		c.Work += s.Plan.Start.Work
	} else {
		c.Work += s.Plan.EpochEnd.Work
	}
	c.Work += s.Plan.EpochStart.Work
	c.Length = s.Plan.EpochLength(s.Seed, c.Epochs)
	c.EpochEnd = c.Iteration + c.Length
	c.Epochs++
}

func (c *Clock) advance(s *Spec, steps int64) {
	c.Iteration += steps
	c.Work += steps * s.Plan.Step.Work
}

// StepsWithin is the number of steps that fit in so many passes. It gives up when ctx ends.
// Equal epochs take no time. Others must be counted one by one.
func (s *Spec) StepsWithin(ctx context.Context, passes float64) int64 {
	// 0.29 passes of 100 rows are 29 rows, though the product rounds to less.
	budget := int64(passes * float64(s.Shared.Rows) * (1 + 1e-15))
	var c Clock
	for {
		before := c.Work
		c.beginEpoch(s)
		c.advance(s, max(0, min(c.Length, (budget-c.Work)/s.Plan.Step.Work)))
		if c.Iteration != c.EpochEnd || ctx.Err() != nil {
			return c.Iteration
		}
		if s.Plan.HasEqualEpochs() && c.Epochs > 1 {
			epochWork := c.Work - before
			more := (budget - c.Work) / epochWork
			c.Iteration += more * c.Length
			c.Work += more * epochWork
			c.Epochs += more
		}
	}
}

// IterationReaching returns the first later iteration at which the pack will have read so many rows,
// or limit if that is sooner.
func (p *Pack) IterationReaching(work, limit int64) int64 {
	c, perStep := p.Clock, p.plan.Step.Work
	for {
		if c.Iteration == c.EpochEnd {
			c.beginEpoch(p.spec)
		}
		wanted := max(1, (work-c.Work+perStep-1)/perStep)
		c.advance(p.spec, min(wanted, c.EpochEnd-c.Iteration, limit-c.Iteration))
		if c.Work >= work || c.Iteration == limit {
			return c.Iteration
		}
	}
}
