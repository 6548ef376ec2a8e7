"""The heavy-ball family and the rules of rules.toml under scan, vmapped over the grid and pmapped over the cores.

Dense data only.
"""

from typing import TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse as sp

from job import Job, Run

State: TypeAlias = tuple[jax.Array, jax.Array]  # the iterate, and the one before it or the momentum


def torch_momentum(state: State, g: jax.Array, loss: jax.Array, eta: jax.Array, beta: jax.Array) -> State:
    m = beta * state[1] + g
    return state[0] - eta * m, m


def signum(state: State, g: jax.Array, loss: jax.Array, eta: jax.Array, beta: jax.Array) -> State:
    m = beta * state[1] + (1 - beta) * g
    return state[0] - eta * jnp.sign(m), m


def polyak_momentum(state: State, g: jax.Array, loss: jax.Array, eta: jax.Array, beta: jax.Array) -> State:
    m = beta * state[1] + (1 - beta) * g
    return state[0] - jnp.minimum(eta, loss / (g @ g)) * m, m


RULES = {"torch-momentum": torch_momentum, "signum": signum, "polyak-momentum": polyak_momentum}


def prepare_on_one_device(job: Job) -> Run | None:
    """Leaves the cores to XLA's own threads, which can be faster for a rule."""
    return prepare(job, cores=1) if job.method in RULES else None


def prepare(job: Job, cores: int = 0) -> Run | None:
    """Compiles the job, or returns None where this peer does not have the method."""
    method, a, b, logistic, l2, eta, beta, batch, steps, log_every, evaluate_every = job
    implicit, cores = method in ("sppa", "sppam"), cores or jax.device_count()
    if sp.issparse(a) or method in ("svrg", "katyusha") or (implicit and logistic) or len(eta) % cores:
        return None
    a, b = jnp.asarray(a), jnp.asarray(b)
    mean = jax.nn.sigmoid if logistic else lambda z: z
    shape = (steps // evaluate_every, evaluate_every // log_every, log_every, batch)
    rows = jnp.asarray(np.random.default_rng(1).integers(len(b), size=shape))

    def objective(x: jax.Array, a: jax.Array, b: jax.Array) -> jax.Array:
        z = a @ x
        loss = jnp.logaddexp(0, z) - b * z if logistic else 0.5 * (z - b) ** 2
        return loss.mean() + 0.5 * l2 * x @ x

    def gradient(x: jax.Array, i: jax.Array) -> jax.Array:
        return (mean(a[i] @ x) - b[i]) @ a[i] / batch + l2 * x

    def one(eta: jax.Array, beta: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Returns one run's objectives and squared distances."""

        def step(state: State, i: jax.Array) -> tuple[State, None]:
            x, before = state
            if method in RULES:
                return RULES[method](state, gradient(x, i), objective(x, a[i], b[i]), eta, beta), None
            y = x + beta * (x - before)
            if not implicit:
                return (y - eta * gradient(x, i), x), None
            y, q = y / (1 + eta * l2), eta / (1 + eta * l2) / batch
            values, vectors = jnp.linalg.eigh(a[i] @ a[i].T)  # shared by the whole grid
            return (y - q * (vectors @ ((a[i] @ y - b[i]) @ vectors / (1 + q * values))) @ a[i], x), None

        def logged(state: State, i: jax.Array) -> tuple[State, jax.Array]:
            state, _ = jax.lax.scan(step, state, i)
            return state, jnp.sum((state[0] - 1) ** 2)

        def evaluated(state: State, i: jax.Array) -> tuple[State, tuple[jax.Array, jax.Array]]:
            state, distances = jax.lax.scan(logged, state, i)
            return state, (objective(state[0], a, b), distances)

        zero = jnp.zeros(a.shape[1])
        objectives, distances = jax.lax.scan(evaluated, (zero, zero), rows)[1]
        return objectives, distances

    eta, beta = eta.reshape(cores, -1), beta.reshape(cores, -1)
    run = jax.pmap(jax.vmap(one)).lower(eta, beta).compile()
    return lambda: np.asarray(jax.block_until_ready(run(eta, beta))[0])[..., -1]
