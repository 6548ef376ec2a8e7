"""One compiled loop per run, runs spread over the cores. Sparse SGD and SVRG update lazily."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from numba import njit, prange
from numpy.typing import NDArray

from job import Array, Job, Matrix, Run

Rows: TypeAlias = NDArray[np.int64]  # each step's batch
Dot: TypeAlias = Callable[[Matrix, int, Array], float]  # row i times x
Add: TypeAlias = Callable[[Matrix, int, float, Array], None]  # x += c times row i

jit = njit(fastmath=True, error_model="numpy", inline="always")
parallel = njit(fastmath=True, error_model="numpy", parallel=True)


@jit
def dense_dot(a: Matrix, i: int, x: Array) -> float:
    s = 0.0
    for j in range(x.size):
        s += a[i, j] * x[j]
    return s


@jit
def dense_add(a: Matrix, i: int, c: float, x: Array) -> None:
    for j in range(x.size):
        x[j] += c * a[i, j]


@jit
def sparse_dot(a: Matrix, i: int, x: Array) -> float:
    s = 0.0
    for k in range(a[0][i], a[0][i + 1]):
        s += a[2][k] * x[a[1][k]]
    return s


@jit
def sparse_add(a: Matrix, i: int, c: float, x: Array) -> None:
    for k in range(a[0][i], a[0][i + 1]):
        x[a[1][k]] += c * a[2][k]


@jit
def squared_distance(x: Array, y: Array) -> float:
    s = 0.0
    for j in range(x.size):
        s += (x[j] - y[j]) ** 2
    return s


@jit
def solve_spd(m: Array, r: Array) -> None:
    """Overwrites m with its Cholesky factor and r with the solution."""
    n = r.size
    for i in range(n):
        for j in range(i + 1):
            s = m[i, j]
            for k in range(j):
                s -= m[i, k] * m[j, k]
            m[i, j] = 1 / np.sqrt(s) if i == j else s * m[j, j]
        for k in range(i):
            r[i] -= m[i, k] * r[k]
        r[i] *= m[i, i]
    for i in range(n - 1, -1, -1):
        for k in range(i + 1, n):
            r[i] -= m[k, i] * r[k]
        r[i] *= m[i, i]


def build(method: str, dot: Dot, add: Add, logistic: bool, batch: int, lazy: bool) -> Callable[..., Array]:
    """Returns the loop over all runs. Numba folds the arguments in as constants, so no branch on them is left."""
    implicit, svrg, katyusha = method in ("sppa", "sppam"), method == "svrg", method == "katyusha"

    @jit
    def mean(z: float) -> float:
        return 1 / (1 + np.exp(-z)) if logistic else z

    @jit
    def objective(a: Matrix, b: Array, l2: float, x: Array) -> float:
        s = 0.0
        for i in range(b.size):
            z = dot(a, i, x)
            s += max(z, 0) + np.log1p(np.exp(-abs(z))) - b[i] * z if logistic else 0.5 * (z - b[i]) ** 2
        return s / b.size + 0.5 * l2 * np.sum(x * x)

    @jit
    def implicit_slope(z: float, q: float, label: float) -> float:
        """Solves s = mean(z - q s) - label by Newton's method, inside a bracket."""
        if not logistic:
            return (z - label) / (1 + q)
        r = mean(z) - label
        low, high, s = min(r, 0.0), max(r, 0.0), 0.0
        h = r + label
        for _ in range(60):
            f = s - h + label
            low, high = (low, s) if f > 0 else (s, high)
            step = f / (1 + q * h * (1 - h))
            s = s - step if low <= s - step <= high else 0.5 * (low + high)
            if abs(step) <= 1e-9 * abs(s):
                break
            h = mean(z - q * s)
        return s

    @jit
    def snapshot(a: Matrix, b: Array, x: Array, slopes: Array, full: Array) -> None:
        """Fills in each row's slope at x, and the full gradient."""
        full[:] = 0
        for i in range(b.size):
            slopes[i] = mean(dot(a, i, x)) - b[i]
            add(a, i, slopes[i] / b.size, full)

    @parallel
    def run_lazy(
        a: Matrix,
        b: Array,
        p: int,
        l2: float,
        etas: Array,
        betas: Array,
        rows: Rows,
        gram: Array,
        log_every: int,
        evaluate_every: int,
    ) -> Array:
        # x = scale * w + drift * full, so a step touches only the row's coordinates.
        out = np.zeros((etas.size, 2))
        for c in prange(etas.size):
            eta, scale, drift = etas[c], 1.0, 0.0
            w, full, slopes, row_full, goal = np.zeros(p), np.zeros(p), np.zeros(b.size), np.zeros(b.size), np.ones(p)
            for t in range(len(rows)):
                if svrg and t % (2 * b.size) == 0:
                    w[:], scale, drift = scale * w + drift * full, 1.0, 0.0
                    snapshot(a, b, w, slopes, full)
                    for i in range(b.size):
                        row_full[i] = dot(a, i, full)
                i = rows[t, 0]
                s = mean(scale * dot(a, i, w) + drift * row_full[i]) - b[i] - slopes[i]
                scale, drift = scale * (1 - eta * l2), drift * (1 - eta * l2) - eta
                add(a, i, -eta * s / scale, w)
                if (t + 1) % evaluate_every == 0:
                    w[:], scale, drift = scale * w + drift * full, 1.0, 0.0
                    out[c, 0], out[c, 1] = objective(a, b, l2, w), squared_distance(w, goal)
        return out

    @parallel
    def run(
        a: Matrix,
        b: Array,
        p: int,
        l2: float,
        etas: Array,
        betas: Array,
        rows: Rows,
        gram: Array,
        log_every: int,
        evaluate_every: int,
    ) -> Array:
        out = np.zeros((etas.size, 2))
        for c in prange(etas.size):
            eta, beta, epoch = etas[c], betas[c], 2 * b.size
            x, before, goal = np.zeros(p), np.zeros(p), np.ones(p)
            y, z, anchor, average, full = np.zeros(p), np.zeros(p), np.zeros(p), np.zeros(p), np.zeros(p)
            slopes, s, m = np.zeros(b.size), np.zeros(batch), np.zeros((batch, batch))
            tau = (1 - beta) / 2
            alpha, weight, total = eta / tau, 1.0, 0.0
            for t in range(len(rows)):
                i = rows[t, 0]
                if svrg:
                    if t % epoch == 0:
                        snapshot(a, b, x, slopes, full)
                    g = mean(dot(a, i, x)) - b[i] - slopes[i]
                    for j in range(p):
                        x[j] = (1 - eta * l2) * x[j] - eta * full[j]
                    add(a, i, -eta * g, x)
                elif katyusha:
                    if t % epoch == 0:
                        if t:
                            anchor[:] = average / total
                        average[:], weight, total = 0.0, 1.0, 0.0
                        snapshot(a, b, anchor, slopes, full)
                    for j in range(p):
                        y[j] = tau * z[j] + 0.5 * anchor[j] + (0.5 - tau) * x[j]
                    g = mean(dot(a, i, y)) - b[i] - slopes[i]
                    add(a, i, -alpha * g, z)
                    add(a, i, -eta * g, y)
                    cz, cy = 1 / (1 + alpha * l2), 1 / (1 + eta * l2)
                    for j in range(p):
                        z[j] = cz * (z[j] - alpha * full[j])
                        x[j] = cy * (y[j] - eta * full[j])
                        average[j] += weight * x[j]
                    total, weight = total + weight, weight * (1 + alpha * l2)
                elif implicit:
                    shrink = 1 / (1 + eta * l2)
                    for j in range(p):
                        x[j], before[j] = shrink * (x[j] + beta * (x[j] - before[j])), x[j]
                    q = eta * shrink / batch
                    if batch == 1:
                        s[0] = implicit_slope(dot(a, i, x), q * gram[i, 0], b[i])
                    else:
                        for k in range(batch):
                            s[k] = dot(a, rows[t, k], x) - b[rows[t, k]]
                            for n in range(k + 1):
                                m[k, n] = q * gram[rows[t, k], rows[t, n]] + (k == n)
                        solve_spd(m, s)
                    for k in range(batch):
                        add(a, rows[t, k], -q * s[k], x)
                else:
                    for k in range(batch):
                        s[k] = mean(dot(a, rows[t, k], x)) - b[rows[t, k]]
                    for j in range(p):
                        x[j], before[j] = (1 - eta * l2) * x[j] + beta * (x[j] - before[j]), x[j]
                    for k in range(batch):
                        add(a, rows[t, k], -eta / batch * s[k], x)
                if (t + 1) % log_every == 0:
                    out[c, 1] += squared_distance(x, goal)
                if (t + 1) % evaluate_every == 0:
                    out[c, 0] = objective(a, b, l2, x)
        return out

    return run_lazy if lazy else run


def prepare(job: Job) -> Run | None:
    """Compiles the job, or returns None where this peer does not have the method."""
    method, a, b, logistic, l2, eta, beta, batch, steps, log_every, evaluate_every = job
    if method not in ("sgd", "sgdm", "sppa", "sppam", "svrg", "katyusha"):
        return None
    if batch > 1 and (method in ("svrg", "katyusha") or (logistic and method in ("sppa", "sppam"))):
        return None
    sparse, p = sp.issparse(a), a.shape[1]
    lazy = sparse and batch == 1 and method in ("sgd", "svrg")
    squares = np.asarray(a.multiply(a).sum(1)) if sparse else (a * a).sum(1, keepdims=True)
    gram = squares if batch == 1 or method not in ("sppa", "sppam") else sp.csr_matrix(a @ a.T).toarray()
    data = (a.indptr.astype(np.uint32), a.indices.astype(np.uint32), a.data) if sparse else a
    dot, add = (sparse_dot, sparse_add) if sparse else (dense_dot, dense_add)
    run = build(method, dot, add, logistic, batch, lazy)
    rows = np.random.default_rng(1).integers(len(b), size=(steps, batch))
    run(data, b, p, l2, eta, beta, rows[:2], gram, log_every, evaluate_every)
    return lambda: run(data, b, p, l2, eta, beta, rows, gram, log_every, evaluate_every)[:, 0]
