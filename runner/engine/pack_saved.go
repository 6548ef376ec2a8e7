package engine

import "cmp"

// Saved is one run's whole state. Going on from it gives the bits of an unbroken run, in any pack.
type Saved struct {
	Clock  Clock
	State  []float64
	Edges  []float64
	Slopes []float64
	// Numbers are those of the rule. Where catchUpColumns must build a varying table again, they are from its start.
	Numbers []float64

	// Of lazy steps: see catchUpColumns and scaledColumns.
	Now         int32
	Reached     []int32
	Scale, Pull float64
}

// tileOf returns the tile that holds a lane, and the lane's index in it.
func (p *Pack) tileOf(lane int) (*tile, int) {
	t := p.tiles[lane/p.tiles[0].width]
	return t, lane - t.first
}

// Save returns a lane's state. It shares Reached with the pack, until that next moves.
func (p *Pack) Save(lane int) Saved {
	t, inTile := p.tileOf(lane)
	s := Saved{
		Clock: p.Clock, State: t.state.Lane(inTile), Edges: t.edges.Lane(inTile),
		Slopes: p.slopes.Lane(lane), Numbers: t.stateNumbers().Lane(inTile),
	}
	t.updater.save(inTile, &s)
	return s
}

// Restore puts a new pack's first lanes in the states that saved gives. It panics unless they are at one iteration.
func (p *Pack) Restore(runs int, saved func(lane int) Saved) {
	var s Saved
	for lane := range p.lanes {
		if lane < runs {
			s = saved(lane)
		}
		if lane > 0 && s.Clock != p.Clock {
			panic("engine: the runs of a pack were saved at different iterations")
		}
		p.Clock = s.Clock
		t, inTile := p.tileOf(lane)
		t.state.SetLane(inTile, s.State)
		t.edges.SetLane(inTile, s.Edges)
		p.slopes.SetLane(lane, s.Slopes)
		t.stateNumbers().SetLane(inTile, s.Numbers)
		t.updater.restore(inTile, &s)
	}
	if p.Epochs > 0 {
		p.prepareSteps()
	}
	for _, t := range p.tiles {
		t.updater.resume()
	}
}

// Narrowed returns a pack of the listed lanes alone.
func (p *Pack) Narrowed(keep []int) *Pack {
	runs := make([]Lane, len(keep))
	var seeds []int64
	for i, lane := range keep {
		runs[i] = p.lanes[lane]
		if p.seeds != nil {
			seeds = append(seeds, p.seeds[lane])
		}
	}
	narrow := new(Memory).NewSeededPack(cmp.Or(p.original, p.Problem), p.spec, runs, seeds)
	narrow.UseIdleThreads(p.rowBlocks.IdleThreads)
	narrow.Restore(len(keep), func(i int) Saved { return p.Save(keep[i]) })
	return narrow
}
