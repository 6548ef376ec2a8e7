package lanes

import (
	"math"
	"testing"

	"tracker/runner/dataset"
)

// matrices draws one matrix in both forms. Its first and last rows are empty, and some between.
func (p *pack) matrices(rows, columns int) (dense, sparse *dataset.Matrix) {
	dense = &dataset.Matrix{Rows: rows, Columns: columns}
	sparse = &dataset.Matrix{Rows: rows, Columns: columns, Starts: []int{0}}
	for i := range rows {
		row := p.row(min(i, rows-1-i, 1)*p.shared.IntN(columns+1), columns)
		dense.Values = append(dense.Values, spelledOut(row, columns)...)
		sparse.Values = append(sparse.Values, row.Values...)
		sparse.Indices = append(sparse.Indices, row.Indices...)
		sparse.Starts = append(sparse.Starts, len(sparse.Values))
	}
	return dense, sparse
}

func TestDotsAndSpread(t *testing.T) {
	const rows = 14
	forEveryPack(t, func(p *pack) {
		for _, columns := range []int{1, 9, 45} {
			dense, sparse := p.matrices(rows, columns)
			entry := func(i, j int) float64 { return dense.Values[i*columns+j] }
			for _, a := range []*dataset.Matrix{dense, sparse} {
				for _, part := range [][2]int{{0, rows}, {1, 8}, {3, 1}, {rows - 1, 1}, {2, 0}, {rows, 0}} {
					from, count := part[0], part[1]
					x := p.strided(columns)
					dots := p.array(count)
					p.Dots(dots, a, from, x)
					p.expect("Dots", dots, func(i int) float64 {
						return sumOf(columns, func(j int) float64 { return entry(from+i, j) * at(x, j) })
					})

					slopes, out := p.array(count), p.array(columns)
					spread := func(j int) float64 {
						return sumOf(count, func(i int) float64 { return entry(from+i, j) * at(slopes, i) })
					}
					before := clone(out)
					p.Spread(out, false, a, from, slopes)
					p.expect("Spread", out, func(j int) float64 { return at(before, j) + spread(j) })
					p.Spread(out, true, a, from, slopes)
					p.expect("fresh Spread", out, spread)
				}
			}
		}
	})
}

func TestTriangularDots(t *testing.T) {
	forEveryPack(t, func(p *pack) {
		for _, shape := range [][2]int{{0, 3}, {1, 1}, {5, 5}, {13, 13}, {6, 11}} {
			rows, columns := shape[0], shape[1]
			a := &dataset.Matrix{Rows: rows, Columns: columns, Values: p.numbers(rows * columns)}
			for i := range rows {
				clear(a.Values[i*columns:][:i])
			}
			x := p.strided(columns)
			out := p.array(rows)
			p.TriangularDots(out, a, x)
			p.expect("TriangularDots", out, func(i int) float64 {
				return sumOf(columns, func(j int) float64 { return a.Values[i*columns+j] * at(x, j) })
			})
		}
	})
}

func TestOneRow(t *testing.T) {
	const columns = 11
	forEveryPack(t, func(p *pack) {
		for _, values := range []int{0, 1, 6, columns} {
			row := p.row(values, columns)
			a := spelledOut(row, columns)
			out := p.strided(columns)
			slope := p.vector()
			before := clone(out)
			p.SpreadRow(out, row, slope)
			p.expect("SpreadRow", out, func(j int) float64 { return at(before, j) + slope[0]*a[j] })

			p.Prefetch(row.Values, row.Indices, slope)

			x := p.array(columns)
			push := p.vector()
			limit := p.positiveVector()
			moved := func(j int) float64 { return softThreshold(at(x, j)-push[0]*a[j], limit[0]) }
			out = p.array(columns)
			before = clone(out)
			p.AddThresholdedMove(out, x, push, limit, row)
			p.expect("AddThresholdedMove", out, func(j int) float64 {
				return at(before, j) + moved(j) - softThreshold(at(x, j), limit[0])
			})

			offset, weight := p.vector(), p.vector()
			p.Piece(offset, weight, x, push, limit, row)
			p.expect("Piece's weight", One(weight), func(int) float64 {
				return sumOf(columns, func(j int) float64 { return a[j] * a[j] * math.Ceil(min(math.Abs(moved(j)), 1)) })
			})
			p.expect("Piece's offset", One(offset), func(int) float64 {
				return sumOf(columns, func(j int) float64 { return a[j] * moved(j) }) + push[0]*weight[0]
			})
		}
	})
}
