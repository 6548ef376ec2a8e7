package method

import (
	"slices"

	"tracker/runner/lanes/program"
)

// Options are the engine's choices that shape a plan.
type Options struct {
	SolveProximal bool // implicit steps are left to a solver: for l1, joint steps and quadratics
	HasRows       bool // the problem is not a quadratic
	SingleRows    bool // a batch is one row of data
	NoSlopes      bool // a row's gradient is more than a slope times the row, so none can be kept
	Staged        bool // even a step that could take one pass
}

// Plan lowers the rule for one setting.
func (m *Method) Plan(s Shared, o Options) *Plan {
	t := newTranslator(m, &s)
	p := &Plan{method: m, shared: s}
	p.defaultEta = t.formula(t.value(m.defaultEta.value))
	p.defaultBeta = t.formula(t.value(m.defaultBeta.value))
	if m.EpochLength != "" {
		p.epochLength = t.formula(t.value(m.epochLength.value))
	}
	for _, condition := range m.requires {
		p.requires = append(p.requires, t.formula(t.value(condition.value)))
	}

	if !s.Schedule.Constant() {
		t.given["eta"] = t.multiply(t.input(scheduleInput), t.given["eta"])
	}
	t.solveProximal = o.SolveProximal
	t.keepsSlopes = !o.NoSlopes
	t.blocks()
	l := newLowering(t, p)
	p.Start = l.staged(l.newBlock(startBlock, false))
	p.EpochStart = l.staged(l.newBlock(epochStartBlock, false))
	p.EpochEnd = l.staged(l.newBlock(epochEndBlock, false))
	l.lowerStep(o)
	p.numbers = t.formula(l.numberNodes...)
	return p
}

// lowering gives a plan's states their places, and its blocks their programs.
type lowering struct {
	*translator
	plan *Plan

	live         uint64        // the states that x or the log depend on
	firstRead    id            // of the batch; its loss is logged, so it is read even if nothing uses it
	places       map[int]int32 // of each live state, among the vectors or the numbers
	stateVectors [spaceCount]int
	numberNodes  []id // the value of each number
}

func newLowering(t *translator, p *Plan) *lowering {
	l := &lowering{translator: t, plan: p, places: map[int]int32{}}
	readsBatch := func(v id) bool { return !t.nodes[v].full && t.nodes[v].kind != graphProduct }
	l.firstRead = t.reads[slices.IndexFunc(t.reads, readsBatch)]
	l.live = 1 | t.facts[l.firstRead].states
	for _, name := range t.method.Log {
		l.live |= 1 << t.method.stateIndex(name)
	}
	l.live = t.dependencies(l.live).states
	for _, v := range l.nodesOf(stepBlock) {
		n := t.nodes[v]
		if n.kind == read && Slope(n.index).Corrected() {
			p.Correction = Slope(n.index)
			l.live = t.dependencies(l.live | 1<<meanState).states
		}
	}

	l.newNumber(t.input(etaInput))
	l.newNumber(t.input(betaInput))
	l.stateVectors[weights] = 1
	if l.hasMean() {
		l.places[meanState] = MeanVector
		l.stateVectors[weights] = 2
	}
	for i, s := range t.method.states {
		switch {
		case i == 0 || l.live&(1<<i) == 0:
		case s.space != number:
			l.places[i] = int32(l.stateVectors[s.space])
			l.stateVectors[s.space]++
		default:
			l.places[i] = l.newNumber(t.state(i, number))
			p.StateNumbers++
		}
	}
	p.Vectors = l.stateVectors[weights]
	p.EdgeVectors = l.stateVectors[edges]
	for _, name := range t.method.Log {
		p.Logged = append(p.Logged, l.places[t.method.stateIndex(name)])
	}
	return l
}

func (l *lowering) hasMean() bool { return l.live&(1<<meanState) != 0 }

func (l *lowering) newNumber(v id) int32 {
	first, _ := l.valueOf(v)
	l.numberNodes = append(l.numberNodes, v)
	l.plan.Numbers = append(l.plan.Numbers, first)
	return int32(len(l.numberNodes) - 1)
}

// change is a live state's new value.
type change struct {
	state int
	value id
}

func (l *lowering) changes(block int) (changes []change) {
	for i, result := range l.results[block] {
		n := l.nodes[result]
		if l.live&(1<<i) != 0 && (n.kind != state || int(n.index) != i) {
			changes = append(changes, change{i, result})
		}
	}
	return changes
}

// nodesOf lists all that a block computes. A table is filled at the start, and a snapshot as each epoch starts.
func (l *lowering) nodesOf(block int) []id {
	var roots []id
	for _, c := range l.changes(block) {
		roots = append(roots, c.value)
	}
	keepSlopesAt := func(name string) {
		point := l.results[block][l.method.stateIndex(name)]
		fullRead := node{kind: read, index: int32(Kept), full: true, a: point}
		roots = append(roots, l.intern(fullRead, facts{space: weights, stage: 1}))
	}
	switch {
	case block == stepBlock:
		roots = append(roots, l.firstRead)
	case block == startBlock && l.hasMean() && l.method.snapshot == "":
		keepSlopesAt("x")
	case block == epochStartBlock && l.hasMean() && l.method.snapshot != "":
		keepSlopesAt(l.method.snapshot)
	}
	return l.reachable(roots, nil)
}

// block is the making of one Block.
type block struct {
	*combinations
	*numbers
	lowering *lowering
	all      []id
	ends     []id // the nodes that end a stage
	changes  []change
	// firstStageIsSteady says that the numbers of the first stage are the same at every step.
	firstStageIsSteady bool

	results map[id]program.Value // the vector that has the result of each read and each product with D
}

func (l *lowering) newBlock(which int, rowWise bool) *block {
	b := &block{lowering: l, all: l.nodesOf(which), changes: l.changes(which), results: map[id]program.Value{}}
	b.combinations = newCombinations(l.graph, b.all, b.stored(), rowWise)
	b.ends = slices.DeleteFunc(slices.Clone(b.all), func(v id) bool { return !l.nodes[v].endsStage() })
	b.numbers = newNumbers(l)
	return b
}

// stored lists the new values of the states that the block changes.
func (b *block) stored() (values []id) {
	for _, c := range b.changes {
		values = append(values, c.value)
	}
	return values
}

// work counts a batch, or all the rows, for each distinct point. Only an implicit step reads its rows elsewhere.
func (b *block) work() (rows int64) {
	seen := map[node]bool{}
	for _, v := range b.ends {
		n := b.nodes[v]
		point := node{full: n.full, a: n.a, b: n.b}
		if n.kind == innerProduct || n.kind == graphProduct || seen[point] {
			continue
		}
		seen[point] = true
		if n.full {
			rows += int64(b.lowering.plan.shared.Rows)
		} else {
			rows += int64(b.lowering.plan.shared.Batch)
		}
	}
	return rows
}

// lowerStep takes one pass where the step allows, and otherwise stages.
func (l *lowering) lowerStep(o Options) {
	p := l.plan
	b := l.newBlock(stepBlock, false)
	o.Staged = o.Staged || l.method.usesGraph
	onePass := !o.Staged && b.takesOnePass() && (o.HasRows || len(b.ends) == 1)
	p.RowWise = !onePass && !o.Staged && o.SingleRows && !slices.ContainsFunc(b.ends, func(v id) bool {
		n := l.nodes[v]
		return n.full || n.kind == read && Slope(n.index) == Solved
	})
	if p.RowWise {
		b = l.newBlock(stepBlock, true)
	}
	prepared := b.prepareFor(b.changes)
	if onePass {
		p.OnePass = b.onePass()
		p.Step = b.finish(nil, b.work())
	} else {
		p.Step = l.staged(b)
	}
	if p.RowWise && b.firstStageIsSteady {
		p.Chain = l.chain(p.Step.Stages)
	}
	p.Prepare = prepared.finish([]Stage{{Numbers: prepared.flush(nil)}}, 0)
}
