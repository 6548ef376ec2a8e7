package memory

// Numbers returns so many zeros, in huge pages where the system has them. Rows and columns that are read
// at random then cost far fewer page walks.
func Numbers(count int) []float64 {
	numbers := make([]float64, count)
	preferHugePages(numbers)
	return numbers
}
