package engine

import (
	"context"

	"tracker/runner/method"
)

// Clock is how far a pack has come.
type Clock struct {
	Iteration int64
	Work      int64 // rows read
	Epochs    int64 // begun so far; a method without epochs has one
	EpochEnd  int64 // the iteration at which the next begins
	Length    int64 // of this epoch
}

// beginEpoch charges the pass that an epoch's first step needs.
func (c *Clock) beginEpoch(s *Spec, form Form) {
	c.Length = s.epochLength(c.Epochs)
	c.EpochEnd = c.Iteration + c.Length
	c.Epochs++
	if form.slope.Corrected() {
		c.Work += int64(s.Shared.Rows)
	}
}

func (c *Clock) advance(s *Spec, steps int64) {
	c.Iteration += steps
	c.Work += steps * int64(s.Shared.Batch)
}

func (c *Clock) at(iteration int64) method.Time { return method.At(iteration, c.Epochs-1, c.Length) }

// StepsWithin is the number of steps that fit in so many passes. It gives up when ctx ends.
func (s *Spec) StepsWithin(ctx context.Context, passes float64, form Form) int64 {
	return s.Timeline(form).StepsWithin(ctx, passes)
}

// Timeline finds the iterations at which a run has done rising amounts of work, in one walk over its epochs.
// Equal epochs take no time. Others must be counted one by one.
type Timeline struct {
	spec *Spec
	form Form
	last Clock // at the end of the last whole epoch
}

// Timeline returns that of the spec's runs.
func (s *Spec) Timeline(form Form) *Timeline { return &Timeline{spec: s, form: form} }

// StepsWithin is Spec.StepsWithin, for no fewer passes than at the last call.
func (t *Timeline) StepsWithin(ctx context.Context, passes float64) int64 {
	s := t.spec
	// 0.29 passes of 100 rows are 29 rows, though the product rounds to less.
	budget := int64(passes * float64(s.Shared.Rows) * (1 + 1e-15))
	equal := s.Method.HasEqualEpochs(s.Shared, s.Seed)
	for {
		c := t.last
		c.beginEpoch(s, t.form)
		c.advance(s, max(0, min(c.Length, (budget-c.Work)/int64(s.Shared.Batch))))
		if c.Iteration != c.EpochEnd || ctx.Err() != nil {
			return c.Iteration
		}
		if equal {
			epochWork := c.Work - t.last.Work
			more := (budget - c.Work) / epochWork
			c.Iteration, c.Work, c.Epochs = c.Iteration+more*c.Length, c.Work+more*epochWork, c.Epochs+more
		}
		t.last = c
	}
}
