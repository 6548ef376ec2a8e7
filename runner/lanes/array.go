package lanes

import "unsafe"

// Array is a view of Count vectors of Width lanes, each Stride numbers after the one before.
type Array struct {
	data                 []float64
	Count, Stride, Width int
}

// NewArray returns an array of zeros. It begins at a cache line, so that no register straddles two.
func NewArray(count, width int) Array {
	const lineBytes, numberBytes = 64, 8
	data := make([]float64, (count+1)*width+lineBytes/numberBytes)
	data = data[-uintptr(unsafe.Pointer(&data[0]))%lineBytes/numberBytes:]
	preferHugePages(data)
	return Array{data, count, width, width}
}

// NewVector returns one vector with c in every lane.
func NewVector(width int, c float64) []float64 {
	v := NewArray(1, width).At(0)
	for lane := range v {
		v[lane] = c
	}
	return v
}

// Repeat views one vector as count of them.
func Repeat(v []float64, count int) Array { return Array{v, count, 0, len(v)} }

// One views a vector as an array.
func One(v []float64) Array { return Array{v, 1, len(v), len(v)} }

// At returns vector j.
func (a Array) At(j int) []float64 { return a.data[j*a.Stride:][:a.Width] }

// Slice views count vectors, from the given one on.
func (a Array) Slice(from, count int) Array {
	if from+count > a.Count {
		panic("lanes: slice past the end of an array")
	}
	return Array{a.data[from*a.Stride:], count, a.Stride, a.Width}
}

// Lanes views width lanes of each vector, from the given one on.
func (a Array) Lanes(from, width int) Array {
	if from+width > a.Width {
		panic("lanes: lanes past the end of a vector")
	}
	return Array{a.data[from:], a.Count, a.Stride, width}
}

// Flat returns all the numbers of an array that has no gaps.
func (a Array) Flat() []float64 {
	if a.Stride != a.Width {
		panic("lanes: the array has gaps")
	}
	return a.data[:a.Count*a.Width]
}

// Resize makes a hold count vectors, whose numbers are left over from before.
func (a *Array) Resize(count, width int) {
	if (count+1)*width > len(a.data) {
		*a = NewArray(max(count, a.Count+a.Count/2), width)
	}
	a.Count, a.Stride, a.Width = count, width, width
}

// Lane returns a copy of one lane of every vector.
func (a Array) Lane(lane int) []float64 {
	numbers := make([]float64, a.Count)
	for j := range numbers {
		numbers[j] = a.At(j)[lane]
	}
	return numbers
}

// SetLane sets one lane of every vector.
func (a Array) SetLane(lane int, numbers []float64) {
	for j := range a.Count {
		a.At(j)[lane] = numbers[j]
	}
}

// start returns a's first number for a kernel that will touch count vectors of the given width.
func (a Array) start(count, width int) *float64 {
	if count > a.Count || width != a.Width {
		panic("lanes: arrays differ in shape")
	}
	return &a.data[0]
}

// packed is start for a kernel that takes no stride.
func (a Array) packed(count, width int) *float64 {
	if a.Stride != width {
		panic("lanes: the array has gaps")
	}
	return a.start(count, width)
}

// first returns the first of at least count elements.
func first[T any](s []T, count int) *T { return unsafe.SliceData(s[:count:len(s)]) }

// State holds a pack's state vectors, side by side in each column.
type State struct {
	Array   // every vector of every column
	Vectors int
}

// NewState returns a state of zeros.
func NewState(columns, vectors, width int) State {
	return State{NewArray(columns*vectors, width), vectors}
}

// Vector views one state vector, with an entry for each column.
func (s State) Vector(v int) Array {
	return Array{s.data[v*s.Width:], s.Count / s.Vectors, s.columnStride(), s.Width}
}

// Columns returns the numbers of count columns, from the given one on.
func (s State) Columns(from, count int) []float64 {
	return s.data[from*s.columnStride():][:count*s.columnStride()]
}

func (s State) columnStride() int { return s.Vectors * s.Width }
