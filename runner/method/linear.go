package method

import "slices"

// combinations writes vectors as linear combinations of others, so that a chain of sums and multiples
// costs one instruction, with coefficients that are worked out beforehand.
type combinations struct {
	*graph
	rowWise  bool
	computed map[id]bool // the vectors whose own values are needed, so that others had best use them
	own      map[id][]term
	expanded map[id][]term
}

// term is a vector times a number.
type term struct{ vector, weight id }

// mostTerms keeps the coefficients from growing as the square of a rule's length.
const mostTerms = 8

// newCombinations is for a block that has these nodes and stores these vectors.
func newCombinations(g *graph, nodes, stored []id, rowWise bool) *combinations {
	c := &combinations{
		graph: g, rowWise: rowWise, computed: map[id]bool{}, own: map[id][]term{}, expanded: map[id][]term{},
	}
	for _, v := range stored {
		c.computed[v] = true
	}
	for _, v := range nodes {
		switch n := g.nodes[v]; n.kind {
		case applied, innerProduct:
			for _, operand := range n.operands() {
				c.computed[operand] = g.isVector(operand)
			}
		case rounded, flattened:
			c.computed[v] = true
		}
	}
	return c
}

// terms is how v enters a combination: whole, or as its own terms.
func (c *combinations) terms(v id) []term {
	if c.nodes[v].kind == applied || c.computed[v] || c.isDifference(v) || len(c.ownTerms(v)) > mostTerms {
		return []term{{v, one}}
	}
	return c.ownTerms(v)
}

// isDifference finds a plain a − b, which is exact where a is near b, as c·a − c·b is not.
func (c *combinations) isDifference(v id) bool {
	terms := c.ownTerms(v)
	return c.nodes[v].kind == subtracted && len(terms) == 2 && terms[0].weight == one && terms[1].weight == minusOne
}

// ownTerms is what a vector other than an applied op is made of.
func (c *combinations) ownTerms(v id) []term {
	terms, known := c.own[v]
	if known {
		return terms
	}
	switch n := c.nodes[v]; {
	case n.kind == flattened && c.ofState(n.a) != nil:
		terms = c.ofState(n.a)
	case n.kind == read && c.rowWise:
		theRow := c.intern(node{kind: row}, facts{space: weights})
		terms = []term{{theRow, c.intern(node{kind: rowSlope, a: v}, facts{})}}
	case n.kind == broadcast:
		terms = c.sum(nil, n.a, []term{{c.intern(node{kind: ones, index: n.index}, facts{space: c.spaceOf(v)}), one}})
	default:
		terms = c.combination(v, c.terms)
	}
	c.own[v] = terms
	return terms
}

// combination gives a linear node from its operands' terms, and any other as itself.
func (c *combinations) combination(v id, termsOf func(id) []term) []term {
	switch n := c.nodes[v]; n.kind {
	case added:
		return c.sum(termsOf(n.a), one, termsOf(n.b))
	case subtracted:
		return c.sum(termsOf(n.a), minusOne, termsOf(n.b))
	case scaled:
		return c.sum(nil, n.a, termsOf(n.b))
	case rounded, flattened:
		return termsOf(n.a)
	}
	return []term{{v, one}}
}

// ofState returns v as a combination of state vectors, or nil if it is not one.
func (c *combinations) ofState(v id) []term {
	terms, known := c.expanded[v]
	if known {
		return terms
	}
	linear := true
	terms = c.combination(v, func(operand id) []term {
		linear = linear && c.ofState(operand) != nil
		return c.ofState(operand)
	})
	if !linear || len(terms) == 0 || c.nodes[terms[0].vector].kind != state {
		terms = nil
	}
	c.expanded[v] = terms
	return terms
}

// sum returns first + factor·second.
func (c *combinations) sum(first []term, factor id, second []term) []term {
	sum := slices.Clone(first)
	for _, t := range second {
		t.weight = c.multiply(factor, t.weight)
		i := slices.IndexFunc(sum, func(u term) bool { return u.vector == t.vector })
		if i >= 0 {
			sum[i].weight = c.add(sum[i].weight, t.weight)
		} else {
			sum = append(sum, t)
		}
	}
	return slices.DeleteFunc(sum, func(t term) bool { return c.isZero(t.weight) })
}
