package lanes

import (
	"math"
	"unsafe"

	"tracker/runner/lanes/program"
	"tracker/runner/support/memory"
)

// Array is a view of Count vectors of Width lanes. It is four words, and no slice, because the
// compiler keeps nothing larger in registers, and a step on one row passes a dozen of them.
type Array struct {
	data         *float64
	Count, Width int
	layout
}

type layout struct {
	stride   uint32 // from one vector to the next
	capacity uint32 // the numbers that Resize may use; 0 for a view
}

func view(data *float64, count, width, stride int) Array {
	return Array{data, count, width, layout{stride: uint32(stride)}}
}

// NewArray returns an array of zeros. It begins at a cache line, so that no register straddles two.
func NewArray(count, width int) Array {
	const lineBytes = 64
	data := memory.Numbers((count+1)*width + lineBytes/numberBytes) // one spare, for the views of an empty array
	data = data[-uintptr(unsafe.Pointer(&data[0]))%lineBytes/numberBytes:]
	return Array{&data[0], count, width, layout{uint32(width), uint32(min(count*width, math.MaxUint32))}}
}

const numberBytes = 8

// NewVector returns one vector with c in every lane.
func NewVector(width int, c float64) []float64 {
	v := NewArray(1, width).At(0)
	for lane := range v {
		v[lane] = c
	}
	return v
}

// Repeat views one vector as count of them.
func Repeat(v []float64, count int) Array { return view(&v[0], count, len(v), 0) }

// One views a vector as an array.
func One(v []float64) Array { return view(&v[0], 1, len(v), len(v)) }

func (a Array) step() int { return int(a.stride) }

func (a Array) number(i int) *float64 {
	return (*float64)(unsafe.Add(unsafe.Pointer(a.data), i*numberBytes))
}

// At returns vector j.
func (a Array) At(j int) []float64 {
	if uint(j) >= uint(a.Count) {
		panic("lanes: no such vector")
	}
	return unsafe.Slice(a.number(j*a.step()), a.Width)
}

// Slice views count vectors, from the given one on.
func (a Array) Slice(from, count int) Array {
	if from < 0 || from+count > a.Count {
		panic("lanes: slice past the end of an array")
	} else if count == 0 {
		from = 0 // Go forbids a pointer past the end
	}
	return view(a.number(from*a.step()), count, a.Width, a.step())
}

// Lanes views width lanes of each vector, from the given one on.
func (a Array) Lanes(from, width int) Array {
	if from < 0 || from+width > a.Width {
		panic("lanes: lanes past the end of a vector")
	}
	return view(a.number(from), a.Count, width, a.step())
}

// Flat returns all the numbers of an array that has no gaps.
func (a Array) Flat() []float64 { return unsafe.Slice(a.packed(0, a.Width), a.Count*a.Width) }

// Resize makes a hold count vectors, whose numbers are left over from before, or zero at first.
func (a *Array) Resize(count, width int) {
	if count*width > int(a.capacity) || a.data == nil {
		*a = NewArray(max(count, int(a.capacity+a.capacity/2)/width), width)
	}
	a.Count = count
	a.Width = width
	a.stride = uint32(width)
}

// Reset is Resize, with every number zero.
func (a *Array) Reset(count, width int) {
	old := a.data
	a.Resize(count, width)
	if a.data == old {
		clear(a.Flat())
	}
}

// Part views the share of an array's memory that would hold width of its lanes, from the given one on,
// as an array without gaps.
func (a Array) Part(from, width int) Array {
	return view(first(a.Flat()[from*a.Count:], width*a.Count), a.Count, width, width)
}

// Large reports whether an array outgrows the caches, so that kernels that visit it at random should look ahead.
func (a Array) Large() bool { return a.Count*a.Width*numberBytes > largeBytes }

var largeBytes = 768 << 10

// LookAhead is the capacity beyond their length that lets kernels look ahead in a list of columns.
const LookAhead = program.LookAhead

// looksAhead is a kernel's far argument: 1 if it pays to prefetch columns, and their list has the capacity.
// The kernel then reads LookAhead indices beyond the list's length. They may be anything, as it only prefetches.
func (a Array) looksAhead(columns []int32) int {
	if a.Large() && cap(columns)-len(columns) >= LookAhead {
		return 1
	}
	return 0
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
	return a.data
}

// packed is start for a kernel that takes no stride.
func (a Array) packed(count, width int) *float64 {
	if a.step() != width {
		panic("lanes: the array has gaps")
	}
	return a.start(count, width)
}

// first returns the first of at least count elements.
func first[T any](s []T, count int) *T { return unsafe.SliceData(s[:count:len(s)]) }
