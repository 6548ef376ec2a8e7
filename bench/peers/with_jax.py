"""The heavy-ball family under scan, vmapped over the grid and pmapped over the cores. Dense data only."""

from typing import TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
import scipy.sparse as sp

from job import Job, Run

State: TypeAlias = tuple[jax.Array, jax.Array]  # the iterate and the one before it

jax.config.update("jax_enable_x64", True)


def prepare(job: Job) -> Run | None:
    """Compiles the job, or returns None where this peer does not have the method."""
    method, a, b, logistic, l2, eta, beta, batch, steps, log_every, evaluate_every = job
    implicit, cores = method in ("sppa", "sppam"), jax.device_count()
    if sp.issparse(a) or method in ("svrg", "katyusha") or (implicit and logistic) or len(eta) % cores:
        return None
    a, b = jnp.asarray(a), jnp.asarray(b)
    mean = jax.nn.sigmoid if logistic else lambda z: z
    shape = (steps // evaluate_every, evaluate_every // log_every, log_every, batch)
    rows = jnp.asarray(np.random.default_rng(1).integers(len(b), size=shape))

    def one(eta: jax.Array, beta: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Returns one run's objectives and squared distances."""

        def step(state: State, i: jax.Array) -> tuple[State, None]:
            x, before = state
            y = x + beta * (x - before)
            if not implicit:
                return (y - eta * ((mean(a[i] @ x) - b[i]) @ a[i] / batch + l2 * x), x), None
            y, q = y / (1 + eta * l2), eta / (1 + eta * l2) / batch
            values, vectors = jnp.linalg.eigh(a[i] @ a[i].T)  # shared by the whole grid
            return (y - q * (vectors @ ((a[i] @ y - b[i]) @ vectors / (1 + q * values))) @ a[i], x), None

        def logged(state: State, i: jax.Array) -> tuple[State, jax.Array]:
            state, _ = jax.lax.scan(step, state, i)
            return state, jnp.sum((state[0] - 1) ** 2)

        def evaluated(state: State, i: jax.Array) -> tuple[State, tuple[jax.Array, jax.Array]]:
            state, distances = jax.lax.scan(logged, state, i)
            z = a @ state[0]
            loss = jnp.logaddexp(0, z) - b * z if logistic else 0.5 * (z - b) ** 2
            return state, (loss.mean() + 0.5 * l2 * state[0] @ state[0], distances)

        zero = jnp.zeros(a.shape[1])
        objectives, distances = jax.lax.scan(evaluated, (zero, zero), rows)[1]
        return objectives, distances

    eta, beta = eta.reshape(cores, -1), beta.reshape(cores, -1)
    run = jax.pmap(jax.vmap(one)).lower(eta, beta).compile()
    return lambda: np.asarray(jax.block_until_ready(run(eta, beta))[0])[..., -1]
