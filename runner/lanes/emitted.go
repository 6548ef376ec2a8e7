package lanes

import (
	"slices"

	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// emit returns the kernel of a task, or nil if the program must be interpreted.
func (k *Kernels) emit(task compiler.Task, p *program.Program, width int) *kernel.Emitted {
	if !k.emits(p) {
		return nil
	}
	return kernel.Emit(k.target(width), task, p)
}

func (k *Kernels) emits(p *program.Program) bool {
	isSlow := func(in program.Instruction) bool { return in.Op.Slow() }
	return k.assembler != nil && !slices.ContainsFunc(p.Instructions, isSlow)
}

func (k *Kernels) target(width int) compiler.Target {
	return compiler.Target{Assembler: k.assembler, Lanes: k.sets[width].Lanes, Width: width}
}

// emitted is the kernels of one program on one state. Each is emitted when it is first needed.
type emitted struct {
	k       *Kernels
	program *program.Program
	state   State

	kernels [compiler.Tasks]*kernel.Emitted
	asked   [compiler.Tasks]bool
	spill   Array
}

// has reports whether there is a kernel for the task.
func (e *emitted) has(task compiler.Task) bool {
	if !e.asked[task] {
		e.ask(task)
	}
	return e.kernels[task] != nil
}

func (e *emitted) ask(task compiler.Task) {
	found := e.k.emit(task, e.program, e.state.Width)
	e.kernels[task], e.asked[task] = found, true
	if found != nil && found.Spill > e.spill.Count {
		e.spill = NewArray(found.Spill, 1)
	}
}

// run calls a task's kernel on the state, with the given coefficients.
func (e *emitted) run(task compiler.Task, coefficients *float64, a *compiler.Arguments) {
	a.State = e.state.data
	a.Stride = e.state.columnStride()
	a.Coefficients = coefficients
	a.Spill = e.spill.data
	e.kernels[task].Run(a)
}
