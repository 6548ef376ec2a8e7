package dataset

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"tracker/runner/support/mistake"
)

// holdoutStream keeps the hold-out apart from other draws with the same seed.
const holdoutStream = 0x686f6c646f7574

// stratum is the rows of one class that are still to be split, and how many of them to hold out.
type stratum struct{ rows, wanted int }

// stratumOf names the rows whose share a hold-out keeps.
func (k LabelKind) stratumOf(label float64) float64 {
	switch k {
	case AnyNumber:
		return 0
	case Counts:
		return math.Ceil(min(label, 1))
	}
	return label
}

// splitRows draws the rows to hold out. Both parts keep the file's order.
func splitRows(all *sample, s Source) (training, heldOut []int, err error) {
	if s.Holdout == 0 {
		return allRows(all.Rows), nil, nil
	}
	wanted := int(math.Round(s.Holdout * float64(all.Rows)))
	if wanted < 1 || wanted >= all.Rows {
		return nil, nil, mistake.Errorf("%s: holdout = %g sets aside %d of %s; both parts need at least one",
			all.name, s.Holdout, wanted, count(all.Rows, "row"))
	}
	strata := stratify(all.labels, s.Labels, wanted)
	untested := 0
	for _, class := range strata {
		if class.wanted == 0 {
			untested += class.rows
		}
	}
	if untested == all.Rows {
		return nil, nil, mistake.Errorf("%s: holdout can set no row aside, since each is the only one of its class", all.name)
	}
	// PCG's stream is fixed, where the shuffles of math/rand may change between releases.
	random := rand.NewPCG(uint64(s.Seed), holdoutStream)
	for i, label := range all.labels {
		class := strata[s.Labels.stratumOf(label)]
		if random.Uint64()%uint64(class.rows) < uint64(class.wanted) {
			heldOut = append(heldOut, i)
			class.wanted--
		} else {
			training = append(training, i)
		}
		class.rows--
	}
	all.note("%s held out for testing, %s for training", count(len(heldOut), "row"), count(len(training), "row"))
	if untested > 0 {
		all.note("the test rows lack a label that is too rare to hold out (%s)", count(untested, "row"))
	}
	return training, heldOut, nil
}

// stratify shares the wanted rows among the strata, and leaves each a row to train on.
func stratify(labels []float64, kind LabelKind, wanted int) map[float64]*stratum {
	strata := map[float64]*stratum{}
	for _, label := range labels {
		key := kind.stratumOf(label)
		if strata[key] == nil {
			strata[key] = new(stratum)
		}
		strata[key].rows++
	}
	// The larger strata come last, to make up for the rounding of the smaller.
	keys := slices.SortedFunc(maps.Keys(strata), func(a, b float64) int {
		return cmp.Or(cmp.Compare(strata[a].rows, strata[b].rows), cmp.Compare(a, b))
	})
	rows := len(labels)
	for _, key := range keys {
		class := strata[key]
		share := math.Round(float64(wanted) * float64(class.rows) / float64(rows))
		class.wanted = min(int(share), class.rows-1)
		wanted -= class.wanted
		rows -= class.rows
	}
	return strata
}
