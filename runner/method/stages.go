package method

import (
	"slices"

	"tracker/runner/lanes/program"
)

// staged lowers a block of any form. Each stage works out what it needs afresh from the state as the block
// found it, so only gradients are kept between stages, and the state changes in the last walk.
func (l *lowering) staged(b *block) Block {
	var stages []Stage
	spare := b.spareVectors()
	for left := b.ends; len(left) > 0; {
		due := func(v id) bool { return l.facts[v].stage <= len(stages)+1 }
		now := slices.DeleteFunc(slices.Clone(left), func(v id) bool { return !due(v) })
		left = slices.DeleteFunc(slices.Clone(left), due)
		stages = append(stages, b.stage(now, spare))
		b.firstStageIsSteady = b.firstStageIsSteady || len(stages) == 1 && !b.varying
	}
	b.combineFor(b.stored())
	walks := b.newWalks()
	for _, c := range b.changes {
		if l.isVector(c.value) {
			walks[l.spaceOf(c.value)].store(l.places[c.state], c.value)
		}
	}
	stages = append(stages, b.finishStage(Stage{}, walks), Stage{Numbers: b.flush(b.changes)})
	return b.finish(stages, b.work())
}

// combineFor readies the walks of the stage that gives some nodes. A vector that only another stage needs
// whole, as for its norm, can enter this one's sums term by term.
func (b *block) combineFor(results []id) {
	earlier := func(v id) bool { return b.nodes[v].endsStage() && !slices.Contains(results, v) }
	nodes := slices.DeleteFunc(b.reachable(results, earlier), earlier)
	b.combinations = newCombinations(b.lowering.graph, nodes, b.stored(), b.rowWise)
}

func (b *block) newWalks() [spaceCount]*walk {
	return [...]*walk{weights: b.newWalk(), edges: b.newWalk()}
}

func (b *block) finishStage(s Stage, walks [spaceCount]*walk) Stage {
	s.Numbers = b.flush(nil)
	s.Walk = walks[weights].finish()
	s.EdgeWalk = walks[edges].finish()
	return s
}

// stage lowers the stage that the given nodes end.
func (b *block) stage(ends []id, spare func(space) int32) (s Stage) {
	b.combineFor(ends)
	walks := b.newWalks()
	var reads []pointRead
	for _, v := range ends {
		n := b.nodes[v]
		switch w := walks[b.spaceOf(n.a)]; n.kind {
		case innerProduct:
			w.total(b.assign(v), w.value(n.a), w.value(n.b))
		case read:
			reads = append(reads, w.read(v, spare))
		case graphProduct:
			from := w.inMemory(n.a, func() int32 { return spare(b.spaceOf(n.a)) })
			to := spare(b.spaceOf(v))
			b.results[v] = program.Value(to)
			if b.spaceOf(v) == edges {
				s.Maps = append(s.Maps, Map{Vector: from, EdgeVector: to})
			} else {
				s.Maps = append(s.Maps, Map{Vector: to, EdgeVector: from, Transposed: true})
			}
		}
	}
	for _, v := range ends {
		if b.nodes[v].kind == batchLoss {
			reads = walks[weights].withLoss(reads, v, spare)
		}
	}
	for _, r := range reads {
		s.Reads = append(s.Reads, r.Read)
	}
	return b.finishStage(s, walks)
}

// inMemory returns the state vector that v is, or else stores it in the one that spare gives.
func (w *walk) inMemory(v id, spare func() int32) int32 {
	n := w.nodes[v]
	if n.kind == state {
		return w.lowering.places[int(n.index)]
	}
	vector := spare()
	w.store(vector, v)
	return vector
}

// spareVectors returns what hands out the vectors for points and gradients. The first are the state vectors
// that the block sets without reading, since a narrow state stays in cache.
func (b *block) spareVectors() func(space) int32 {
	l := b.lowering
	read := uint64(0)
	for _, v := range b.all {
		read |= l.facts[v].states
	}
	var unread [spaceCount][]int32
	for _, c := range b.changes {
		s := l.spaceOf(c.value)
		if read&(1<<c.state) == 0 {
			unread[s] = append(unread[s], l.places[c.state])
		}
	}
	used := l.stateVectors
	return func(s space) int32 {
		if len(unread[s]) > 0 {
			vector := unread[s][0]
			unread[s] = unread[s][1:]
			return vector
		}
		used[s]++
		l.plan.Vectors = max(l.plan.Vectors, used[weights])
		l.plan.EdgeVectors = max(l.plan.EdgeVectors, used[edges])
		return int32(used[s] - 1)
	}
}

type pointRead struct {
	Read
	point id
}

// read leaves the point where the engine will read it, and gives the gradient a place.
func (w *walk) read(v id, spare func(space) int32) pointRead {
	n := w.nodes[v]
	r := Read{Slope: Slope(n.index), Full: n.full, Loss: None, First: v == w.lowering.firstRead}
	if n.kind == batchLoss {
		r.Slope = Explicit
	}
	if r.Slope == Implicit || r.Slope == Solved {
		r.Reach, r.Shrink = w.number(n.b), w.number(n.c)
	}
	switch {
	case w.rowWise:
		r.Gradient = w.assign(w.intern(node{kind: rowSlope, a: v}, facts{}))
		r.Point = r.Gradient
		w.total(r.Point, w.value(w.intern(node{kind: row}, facts{space: weights})), w.value(n.a))
		return pointRead{r, n.a}
	case r.Slope == Kept:
		r.Gradient = MeanVector
	default:
		r.Gradient = spare(weights)
	}
	w.results[v] = program.Value(r.Gradient)
	r.Point = w.inMemory(n.a, func() int32 { return r.Gradient })
	return pointRead{r, n.a}
}

// withLoss has a loss taken along with a gradient at its point, if there is one.
func (w *walk) withLoss(reads []pointRead, v id, spare func(space) int32) []pointRead {
	i := slices.IndexFunc(reads, func(r pointRead) bool { return r.point == w.nodes[v].a && !r.Full })
	if i < 0 {
		i = len(reads)
		reads = append(reads, w.read(v, spare))
		reads[i].Gradient = None
	}
	reads[i].Loss = w.assign(v)
	reads[i].First = reads[i].First || v == w.lowering.firstRead
	return reads
}

// takesOnePass reports whether the step can be a OnePass.
func (b *block) takesOnePass() bool {
	for _, v := range b.ends {
		n := b.nodes[v]
		if n.kind != read || n.full || b.facts[v].stage > 1 || b.ofState(n.a) == nil {
			return false
		}
		if len(b.ends) > 1 && Slope(n.index) != Explicit {
			return false
		}
	}
	return len(b.ends) == 1 || len(b.sumsOfGradients()) == 1
}

// sumsOfGradients lists the instructions that have a gradient among their terms.
func (b *block) sumsOfGradients() (sums []id) {
	for _, v := range b.all {
		if !b.isVector(v) || b.nodes[v].kind == applied || b.nodes[v].kind == read && !b.computed[v] {
			continue
		}
		whole := slices.Equal(b.terms(v), []term{{v, one}})
		if whole && slices.ContainsFunc(b.ownTerms(v), b.isGradient) {
			sums = append(sums, v)
		}
	}
	return sums
}

func (b *block) isGradient(t term) bool { return b.nodes[t.vector].kind == read }

func (b *block) onePass() *OnePass {
	first := b.nodes[b.lowering.firstRead]
	o := &OnePass{Slope: Slope(first.index), Product: b.lowering.newNumber(zero)}
	w := b.newWalk()
	b.results[b.lowering.firstRead] = program.Gradient
	if len(b.ends) > 1 {
		o.Points = w.mergeGradients()
	}
	w.Read = w.programTerms(b.ofState(first.a))
	o.ReadVaries = b.varying
	if o.Slope == Implicit || o.Slope == Solved {
		o.Reach, o.Shrink = b.number(first.b), b.number(first.c)
	}
	for _, c := range b.changes {
		if b.isVector(c.value) {
			w.store(b.lowering.places[c.state], c.value)
		}
	}
	o.Program = w.Program.Frozen()
	o.Varies = b.varying
	o.Steady = !b.unsteady
	o.Before, o.After = b.flush(nil), b.flush(b.changes)
	return o
}

// mergeGradients replaces the gradients, which are all in one sum, by that of their weighted slopes.
func (w *walk) mergeGradients() (points []Point) {
	sum := w.sumsOfGradients()[0]
	first := w.lowering.firstRead
	terms := w.ownTerms(sum)
	others := slices.DeleteFunc(slices.Clone(w.ends), func(v id) bool { return v == first })
	for _, v := range append([]id{first}, others...) {
		weight := zero
		i := slices.IndexFunc(terms, func(t term) bool { return t.vector == v })
		if i >= 0 {
			weight = terms[i].weight
		}
		point := &program.Program{Read: w.programTerms(w.ofState(w.nodes[v].a))}
		points = append(points, Point{point.Frozen(), w.number(weight)})
	}
	w.own[sum] = append(slices.DeleteFunc(slices.Clone(terms), w.isGradient), term{first, one})
	return points
}
