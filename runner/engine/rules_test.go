package engine

import (
	"sync"

	"tracker/runner/method"
)

func rule(keys string) *method.Method {
	m, err := method.Parse("[[method]]\n" + keys)
	if err != nil {
		panic(err)
	}
	return m
}

// testedMethods are the built-in ones, and rules of the forms that none of those has.
var testedMethods = sync.OnceValue(func() []*method.Method {
	return append(method.All(),
		rule(`name = "torch-momentum"
		default_eta = "(1 - beta) / L"
		step = """
		m = beta * m + gradient(x)
		x = x - eta * m
		"""`),
		rule(`name = "signum"
		default_eta = "0.003"
		step = """
		m = beta * m + (1 - beta) * gradient(x)
		x = x - eta * sign(m)
		"""`),
		rule(`name = "polyak-momentum"
		log = ["size"]
		step = """
		g = gradient(x)
		m = beta * m + (1 - beta) * g
		size = min(eta, 1 / 0, (abs(loss(x)) + 0.1) / (dot(g, g) + 1e-9))
		x = shrink(x - size * m, size)
		"""`),
		// A second gradient at a point that depends on the first.
		rule(`name = "sharpness-aware"
		default_eta = "0.3 / L"
		step = """
		g = gradient(x)
		x = shrink(x - eta * gradient(x + 0.01 * g / (norm(g) + 0.1)), eta)
		"""`),
		rule(`name = "normalised-proximal"
		step = "x = proximal(x, eta / (1 + data_loss(0.5 * x)**2 + norm(x)))"`),
		rule(`name = "clipped-saga"
		default_eta = "1 / (3 * L)"
		step = """
		g = table_gradient(x)
		x = shrink(x - eta * g / max(1, norm(g)), eta)
		"""`),
		// All the rows within a step, and inner products between epochs of random length.
		rule(`name = "anchored"
		default_eta = "1 / (3 * L)"
		epoch_length = "3 + 40 * random"
		start = "damping = 1"
		step = "x = shrink(x - eta * damping * (gradient(x) + full_gradient(x)) / 2, eta)"
		epoch_end = "damping = 1 / (1 + norm(x) / 10)"`),
		// Coefficients that follow a number of the rule's own.
		rule(`name = "fista"
		default_eta = "0.1 / L"
		start = "theta = 1"
		step = """
		next = (beta + sqrt(1 + 3 * theta**2)) / 2
		v = x + beta * (theta / next) * (x - before)
		before = x
		x = shrink(v - eta * gradient(v), eta)
		theta = next
		"""`))
})
