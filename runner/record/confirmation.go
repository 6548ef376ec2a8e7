package record

// Stage is the part that a confirmation run plays. A run of the grid has none.
type Stage string

const (
	Choosing Stage = "choosing" // it helps to choose among a method's leading settings
	Scoring  Stage = "scoring"  // it scores the choice
)

// Trial is one of a grid's settings on fresh seeds.
type Trial struct {
	Setting Run // any of its runs
	Stage   Stage
	Seeds   []int64 // rising
}

// Effort is how much confirmation a grid gets. The zero value is none.
type Effort struct {
	Settings          int // of each method, that go to fresh seeds
	Choosing, Scoring int // seeds
	Trailing          int // scoring seeds for a method that converges on no seed of the grid, where another does
	FirstSeed         int64
	// Share is how much of the allowance some trials take, and Spare how much is left for scoring again after a failure.
	Share func(...Trial) float64
	Spare float64
}

const (
	// MostAttempts is how many of a method's settings may be scored in turn.
	MostAttempts = 3
	// MostScoringSeeds is also the distance from one stage's first seed to the next's.
	MostScoringSeeds = 10_000
	// ConfirmationSeeds is how many seeds from the first are set aside.
	ConfirmationSeeds = (1 + MostAttempts) * MostScoringSeeds
)

// Seeds returns so many of a block of fresh seeds: 0 for choosing, and from 1 for each attempt at scoring.
func (e Effort) Seeds(attempt, count int) []int64 {
	seeds := make([]int64, count)
	for i := range seeds {
		seeds[i] = e.FirstSeed + int64(attempt*MostScoringSeeds+i)
	}
	return seeds
}
