// Package oracle holds tests of rules against independent computations, and no code of the product.
//
// Its Go tests run seeded random rules on the engine and, by as_numpy.py, in NumPy. The tests of the
// command use libraries.py to compare the built-in methods with PyTorch and optax.
package oracle
