package report

import (
	"cmp"
	"slices"

	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// Bound is a value of η. It is open if it is only the grid's edge.
type Bound struct {
	Eta  num.Number
	Open bool
	PerL bool // it is in units of 1/L
}

// Interval is a stretch of neighbouring values of η.
type Interval struct{ Low, High Bound }

// Margin is the factor by which a setting's η can grow, on the grid, with every seed still stable.
type Margin struct {
	Factor num.Number // NaN unless η is positive and the setting's own seeds are all stable
	Open   bool       // it ends only at the grid's edge
	Beyond State      // how the next η fails: Diverged if any seed does, as its runs were cut short, or Unstable
}

// etaRanges is what the settings that differ only in η share.
type etaRanges struct {
	largestStable Bound
	converging    []Interval
	ends          []value // the least and the greatest η, if they differ
}

// byEta sorts settings that differ only in η, and keeps one for each η: a default and the same number typed are two
// settings.
func byEta(line []*setting) []*setting {
	line = lists.Filter(line, func(s *setting) bool { return num.Finite(s.eta) })
	slices.SortFunc(line, func(a, b *setting) int {
		if a.eta != b.eta {
			return cmp.Compare(a.eta, b.eta)
		}
		return compareMerit(a, b)
	})
	return slices.CompactFunc(line, func(a, b *setting) bool { return a.eta == b.eta })
}

// measureLine gives their margins and ranges to settings that differ only in η.
func measureLine(settings []*setting) {
	line := byEta(settings)
	ranges := &etaRanges{largestStable: Bound{Eta: num.Number(num.Missing)}}
	ranges.converging = intervals(line, func(s *setting) bool { return s.outcome == Converged })
	if len(line) > 1 {
		ranges.ends = []value{numberValue(line[0].eta), numberValue(line[len(line)-1].eta)}
	}
	if stable := intervals(line, (*setting).stable); len(stable) > 0 {
		ranges.largestStable = stable[len(stable)-1].High
	}
	for _, s := range settings {
		s.ranges = ranges
	}
	beyond := len(line) // the nearest setting further up that has a seed which is not stable
	for i, s := range slices.Backward(line) {
		if !s.allStable || s.eta <= 0 {
			beyond = i
			continue
		}
		s.margin = Margin{Factor: num.Number(line[beyond-1].eta / s.eta)}
		switch {
		case isEdge(line, beyond):
			s.margin.Open = true
		case line[beyond].diverged > 0:
			s.margin.Beyond = Diverged
		case line[beyond].outcome == Pending:
			s.margin.Beyond = line[beyond].state()
		default:
			s.margin.Beyond = Unstable
		}
	}
}

// isEdge reports whether nothing is known of a line at an index. Runs that crashed there are a sign of their own.
func isEdge(line []*setting, i int) bool {
	return i < 0 || i == len(line) || line[i].state() == Pending || line[i].state() == Running
}

// intervals finds the stretches of a line that have a property.
func intervals(line []*setting, has func(*setting) bool) (found []Interval) {
	for i, s := range line {
		if !has(s) {
			continue
		}
		if i == 0 || !has(line[i-1]) {
			found = append(found, Interval{Low: Bound{num.Number(s.eta), isEdge(line, i-1), s.perL()}})
		}
		found[len(found)-1].High = Bound{num.Number(s.eta), isEdge(line, i+1), s.perL()}
	}
	return found
}
