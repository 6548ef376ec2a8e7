package lanes

// State holds a pack's state vectors, side by side in each column.
type State struct {
	Array   // every vector of every column
	Vectors int
	// Planar has each vector lie whole before the next, which only Scaled and Step.Apply can work on.
	Planar bool
}

// Columns is the number of entries in each vector.
func (s *State) Columns() int { return s.Count / s.Vectors }

// Vector views one state vector, with an entry for each column.
func (s *State) Vector(v int) Array {
	return view(s.number(v*s.vectorStride()), s.Columns(), s.Width, s.columnStride())
}

// Lane returns a copy of one lane, with its vectors side by side in each column.
func (s *State) Lane(lane int) []float64 {
	numbers := make([]float64, s.Count)
	s.eachNumber(lane, func(i int, x *float64) { numbers[i] = *x })
	return numbers
}

// SetLane is the reverse of Lane.
func (s *State) SetLane(lane int, numbers []float64) {
	s.eachNumber(lane, func(i int, x *float64) { *x = numbers[i] })
}

func (s *State) eachNumber(lane int, visit func(i int, x *float64)) {
	for v := range s.Vectors {
		vector := s.Vector(v)
		for j := range vector.Count {
			visit(j*s.Vectors+v, &vector.At(j)[lane])
		}
	}
}

// column returns the numbers of one column of a state that is not planar.
func (s *State) column(j int) []float64 { return s.Slice(j*s.Vectors, s.Vectors).Flat() }

func (s *State) columnStride() int {
	if s.Planar {
		return s.Width
	}
	return s.Vectors * s.Width
}

func (s *State) vectorStride() int {
	if s.Planar {
		return s.Columns() * s.Width
	}
	return s.Width
}
