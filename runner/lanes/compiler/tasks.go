package compiler

import (
	"reflect"
	"strings"

	"tracker/runner/lanes/program"
)

// Task is one of the kernels that can be made for a program. Each is for one width.
type Task int

const (
	Read            Task = iota // sets Out to the read point in the listed columns
	Take                        // takes a step there, given the Gradient
	RowDot                      // sets Out to row · read point
	RowStep                     // takes a step in the row's columns, with the gradient Slope × row
	RowStepDot                  // is RowStep and then RowDot on the Next row, in one walk over all columns
	RowStepDistance             // also sets Distance to the new iterate's squared distance from Centre
	Apply                       // takes a step without gradient in all columns
	PlanarApply                 // is Apply where a column's vectors lie Apart
	Repeat                      // takes Rounds steps without gradient or totals in the listed columns
	Compute                     // runs a program on coefficients alone

	// These are for a lazy update. An entry of its Table has a vector for each coefficient.
	// A route is two entries, the near and then the far; a far one of 0 is skipped.
	CatchUp    // takes each listed column along its route
	CatchUpDot // is CatchUp and then RowDot
	Peek       // sets Out to the iterate that CatchUp would leave in all columns, whose Steps pick their routes

	// ByLane, added to a task on rows, gives the one whose rows have a vector in each column.
	ByLane
	Tasks = 2 * int(ByLane)
)

// Arguments is what the kernel of a task is called with. Each reads only those that it needs.
type Arguments struct {
	State         *float64 // with each column's vectors side by side
	Stride, Apart int      // from one column to the next; from one vector to the next
	Coefficients  *float64 // program.MaxWidth apart
	Spill         *float64

	Count, Far, Rounds            int
	Indices                       *int32
	Values, Gradient, Slope, Out  *float64
	Next, Distance, Centre, Table *float64
	Routes                        *uint16
	Steps                         *int32
	OutStride                     int
}

// argumentOffsets has the place of each argument, by its name in a kernel's description.
// LoopArguments begins with the Arguments.
var argumentOffsets = func() map[string]int {
	offsets := map[string]int{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[LoopArguments]()) {
		offsets[strings.ToLower(field.Name[:1])+field.Name[1:]] = int(field.Offset)
	}
	return offsets
}()

// Kernel describes the task for a program, which must have no slow op.
func (t Task) Kernel(p *program.Program) Kernel {
	read, step := coefficientsOf(p.Read), coefficientsOf(termsOf(p, true))
	row := coefficientsOf(termsOf(p, false))
	chain := coefficientsOf(append(termsOf(p, false), p.Read...))
	task := [ByLane]struct {
		held  []int32
		write func(*evaluator)
	}{
		Read:            {read, (*evaluator).read},
		Take:            {step, (*evaluator).take},
		RowDot:          {read, (*evaluator).rowDot},
		RowStep:         {row, (*evaluator).rowStep},
		RowStepDot:      {chain, func(e *evaluator) { e.chain(false) }},
		RowStepDistance: {chain, func(e *evaluator) { e.chain(true) }},
		Apply:           {step, (*evaluator).apply},
		PlanarApply:     {step, (*evaluator).planarApply},
		Repeat:          {step, (*evaluator).repeatSteps},
		Compute:         {nil, (*evaluator).execute},
		CatchUp:         {nil, (*evaluator).catchUp},
		CatchUpDot:      {nil, (*evaluator).catchUpDot},
		Peek:            {nil, (*evaluator).peek},
	}[t%ByLane]
	widest := 4
	if t == Repeat { // it fills the registers with columns instead
		widest = 1
	}
	return Kernel{Parameters: "arguments *Arguments", widest: widest, held: len(task.held), write: func(w *writer) {
		if w.arguments == nil { // or else it is a part of a loop
			w.arguments = w.Argument("arguments")
		}
		w.byLane = t >= ByLane
		w.eachBundle(func() { task.write(w.newEvaluator(p, task.held)) })
	}}
}
