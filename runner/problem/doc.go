// Package problem defines what the methods minimise, a model on data with penalties, and finds its optimum.
//
// [Load] turns a [Spec] into a [Problem]. [Problem.Solve] then finds x*, F*, a proven bound on their error, and the
// constants L and μ. [Restore] gives a stored problem its data again. To add a loss, see package loss.
//
// # Making a problem
//
//	spec.go, load.go, restore.go    from a grid's keys, or a stored record, to a Problem
//	model.go, loss.go               the choices of `model`, and their losses on blocks of rows
//	synthetic.go, teacher.go        random data
//	quadratic.go                    the model without rows
//	baseline.go, classes.go         the intercept, and softmax's classes
//	network.go, layers.go           hidden layers, for which no optimum is known
//	graph.go, correlation.go        the graph of the fused penalty
//	weights.go                      weights in files
//	footprint.go                    the memory that a problem needs
//
// # Finding the optimum
//
// Start with solve.go. A solver tries ever slower methods until one gives a candidate that can be certified.
//
//	point.go, hessian.go, smooth_part.go   f and its derivatives at a point
//	newton.go, bfgs.go, linesearch.go      without l1
//	lasso.go, lasso_coordinates.go         with l1
//	fused.go, fused_newton.go              with the fused penalty
//	softmax*.go                            with many classes
//	convex.go                              for a loss that is not a generalised linear model's, such as Huber's
//	separate.go, interpolate.go            short cuts for wide data without a penalty
//	precise.go                             in twice the precision, where all else fails
//	leastnorm.go                           the shortest of several minimisers
//	budget.go                              the limit on work
//
// # Certifying it
//
// Every bound is a duality gap; bound.go explains how. The other files with "bound" in their names build better dual
// points. rounding.go bounds the error of a measured gap, constants.go finds L and μ, and notes.go tells the user.
//
// # Words
//
// Data is narrow if its Gram matrix is cheap to form and factor, and otherwise wide. A slope is a row's ℓ′, and a
// curvature its ℓ″. Iterates escape when F has only an infimum. A face is a set of points with the same signs and
// ties, on which the penalty is linear.
//
// The linear algebra is in package linalg, the fused penalty's minimum cuts in flow, and double-double numbers in dd.
package problem
