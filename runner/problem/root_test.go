package problem

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// Runs on a linear model are computed from the root and the gradient, which must keep the first release's bits.
func TestRootAndGradientKeepTheirBits(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the sums are from amd64, and products round differently elsewhere")
	}
	for _, c := range []struct {
		rows, columns int
		density       float64
		collinear     bool
		want          uint32
	}{
		{400, 320, 1, false, 0xf28a0b3d},
		{104, 300, 1, false, 0xd6c7f93},
		{8000, 100, 1, false, 0x9305bc45},
		{9000, 20, 1, true, 0x46bb410d},
		{60000, 100, 0.08, false, 0x544e1ba0},
	} {
		random, a, labels := rand.New(rand.NewPCG(1, 2)), mat.NewDense(c.rows, c.columns, nil), make([]float64, c.rows)
		for i := range labels {
			row := a.RawRowView(i)
			for j := range row {
				if random.Float64() < c.density {
					row[j] = random.Float64() - 0.5
				}
			}
			if labels[i] = random.Float64(); c.collinear {
				row[1] = row[0] + row[1]/1024
			}
		}
		p, sum := fromRows(t, Linear, a, labels, 0, 0), crc32.NewIEEE()
		if err := binary.Write(sum, binary.LittleEndian, append(p.Gradient(a.RawRowView(0)), p.Root().Values...)); err != nil {
			t.Fatal(err)
		}
		if sum.Sum32() != c.want {
			t.Errorf("%d × %d: the sum is %#x, want %#x", c.rows, c.columns, sum.Sum32(), c.want)
		}
	}
}
