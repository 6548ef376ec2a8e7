package engine

// Reaching returns the first later iteration at which the pack will have read so many rows, or limit if that is sooner.
func (p *Pack) Reaching(work, limit int64) int64 {
	c, batch := p.Clock, int64(p.spec.Shared.Batch)
	for {
		if c.Iteration == c.EpochEnd {
			c.beginEpoch(p.spec, p.form)
		}
		wanted := max(1, (work-c.Work+batch-1)/batch)
		c.advance(p.spec, min(wanted, c.EpochEnd-c.Iteration, limit-c.Iteration))
		if c.Work >= work || c.Iteration == limit {
			return c.Iteration
		}
	}
}
