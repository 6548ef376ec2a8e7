// Package engine takes the steps of a pack: up to 32 runs that read the same rows, one in each lane of a vector.
//
// How a run is computed depends only on its own setting and its problem. It never depends on the rest of its pack
// or on when it is measured, so a run has the same bits however a grid is cut up.
//
// # Where to start
//
// A caller prepares a [Problem], makes a [Spec] from a method, and gives both to [NewPack] with each run's η and β.
// [Pack.Advance] then takes steps and returns a [Trace] of the losses and distances on the way. [Pack.Iterate] gives
// the measures that need all the data, such as the gap.
//
// Read Pack.Advance in pack.go first, then tile.takeSteps in tile.go, and then stagedSteps in step_staged.go.
// That is the general way to take a step. Every other way is a faster special case, and is tested against it.
//
// # The files
//
//   - problem*.go: what all the packs on a problem share, and the same problem in its Hessian's eigenbasis.
//   - spec*.go: what the runs of a pack share, the choice of their [Form], and estimates of their cost.
//   - pack*.go: a pack, its clock and its epochs, and saving and restoring its runs.
//   - tile*.go: a tile is those lanes of a pack that are stepped together. Most packs are one tile. On dense rows
//     a pack is cut into tiles that each fit the first-level cache.
//   - rows*.go: the rows of the next steps, whether the lanes share them or each has its own.
//   - step*.go: the steppers. A stepper reads a step's rows and works out the gradient.
//   - update*.go: the updaters. An updater decides when a column of the state takes its steps: at once or, on sparse
//     data, when a row next reads it.
//   - measure*.go: the trace, the gap and the other measures.
//
// # The packages below
//
//   - sampling: the order in which a seed draws rows, and batches of them.
//   - predict: a model's outputs, loss, gradient and Hessian on a batch.
//   - implicit: the solvers of implicit steps that have no short form.
//
// # Words
//
// A column is one weight's entry in each of the method's vectors. A slope is the derivative of a row's loss in the
// row's output, so that a row's gradient is its slope times the row. A walk is one loop over the columns. A round
// is the steps, on at most 128 rows, that each tile takes in its turn. A slot is a measured step's place in the trace.
// The reach of an implicit step is its η, once the l2 term is folded in.
package engine
