package sampling

import (
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/lanes"
)

func TestStreamIsTheSameHoweverItIsCut(t *testing.T) {
	const size, passes = 37, 400
	for _, sampling := range []string{"uniform", "shuffle", "cyclic"} {
		whole := make([]int32, size*passes)
		stream := NewStream(sampling, 5, size)
		stream.Fill(whole, 0)
		random := rand.New(rand.NewPCG(1, 2))
		for at := 0; at < len(whole)-1000; {
			count := 1 + random.IntN(700)
			rows := make([]int32, count)
			stream.Fill(rows, int64(at))
			if !slices.Equal(rows, whole[at:][:count]) {
				t.Fatalf("%s: the rows from %d differ", sampling, at)
			}
			counts := make([]float64, size)
			err := stream.Count(t.Context(), counts, int64(at), int64(count))
			for _, row := range rows {
				counts[row]--
			}
			if err != nil || !slices.Equal(counts, make([]float64, size)) {
				t.Fatalf("%s: the counts from %d are off by %v (%v)", sampling, at, counts, err)
			}
			at += count
		}

		var counts [size]float64
		permutations, repeats, chiSquared := 0, 0, 0.0
		for pass := range slices.Chunk(whole, size) {
			if slices.Equal(slices.Sorted(slices.Values(pass)), lanes.Counting(size)) {
				permutations++
			}
			if slices.Equal(pass, whole[:size]) {
				repeats++
			}
			for _, row := range pass {
				counts[row]++
			}
		}
		for _, count := range counts {
			chiSquared += (count - passes) * (count - passes) / passes
		}
		want := map[string][2]int{"uniform": {0, 1}, "shuffle": {passes, 1}, "cyclic": {passes, passes}}[sampling]
		// With 36 degrees of freedom, 68 is passed once in a thousand seeds.
		if [2]int{permutations, repeats} != want || chiSquared > 68 {
			t.Errorf("%s: %d passes are permutations, %d equal the first, and χ² = %.1f",
				sampling, permutations, repeats, chiSquared)
		}
	}
}
