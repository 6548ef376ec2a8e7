"""Times what a user would otherwise write for a grid file: Numba loops and JAX vmap.

    python bench/peers/optimisers.py DATA GRID.toml [numba|jax|jax-one-device]

DATA is the folder of the grid's data file.
Prints a JSON line per method and peer with the iterates per second on all cores.
The peers get every advantage: compiling, reading data, solving for the optimum
and storing results are left out of their time. They compute the squared distance
at each logged iterate and the objective at each evaluated one, in float64
or, for JAX with JAX_ENABLE_X64=0, in float32.
Understands one problem (linear or logistic, l2 only) and one sweep.
"""

import json
import os
import sys
import time
import tomllib
from pathlib import Path
from typing import Any

os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={len(os.sched_getaffinity(0))}"
os.environ.setdefault("JAX_ENABLE_X64", "1")

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import normalize

import with_jax
import with_numba
from job import Array, Job, Matrix


def axis(value: float | list[float] | dict[str, Any]) -> Array:
    """Returns the numbers of a grid's value, list or range."""
    if isinstance(value, dict):
        low, high = value.get("log") or value["linear"]
        spaced = np.geomspace if "log" in value else np.linspace
        return np.asarray(spaced(low, high, value["count"]))
    return np.atleast_1d(np.asarray(value, float))


def load(problem: dict[str, Any], folder: Path) -> tuple[Matrix, Array]:
    """Returns the file's data, or random data of the synthetic problem's shape."""
    rng = np.random.default_rng(0)
    if "data" in problem:
        a, b = load_svmlight_file(str(folder / problem["data"]))
        if problem["model"] == "logistic":
            b = np.isin(b, problem.get("positive", b.max())).astype(float)
    else:
        a = rng.standard_normal((problem["rows"], problem["features"])) / np.sqrt(problem["features"])
        b = a @ rng.standard_normal(a.shape[1])
        if problem["model"] == "logistic":
            b = (rng.random(len(b)) < 1 / (1 + np.exp(-b))).astype(float)
    return (normalize(a) if problem.get("scale") == "rows" else a), b


def main(data: Path, path: Path, names: list[str]) -> None:
    grid = tomllib.loads(path.read_text())
    (problem,), (sweep,) = grid["problem"], grid["sweep"]
    a, b = load(problem, data)
    peers = {"numba": with_numba.prepare, "jax": with_jax.prepare, "jax-one-device": with_jax.prepare_on_one_device}
    for method in sweep["methods"]:
        betas = axis(sweep.get("beta", 0.0)) if method not in ("sgd", "sppa", "svrg") else [0.0]
        eta, beta = (v.ravel() for v in np.meshgrid(axis(sweep["eta"]), betas))
        for name in names or peers:
            job = Job(
                method=method,
                a=a,
                b=b,
                logistic=problem["model"] == "logistic",
                l2=problem.get("l2", 0.0),
                eta=eta,
                beta=beta,
                batch=sweep.get("batch", 1),
                steps=grid["iterations"],
                log_every=grid.get("log_every", 1),
                evaluate_every=grid["evaluate_every"],
            )
            run = peers[name](job)
            if run is None:
                continue
            start = time.perf_counter()
            objective = run()
            seconds = time.perf_counter() - start
            print(
                json.dumps(
                    {
                        "method": method,
                        "peer": name,
                        "seconds": round(seconds, 3),
                        "iterates_per_second": round(len(eta) * grid["iterations"] / seconds),
                        "best_objective": float(np.nanmin(objective)),
                        "finite": float(np.isfinite(objective).mean()),
                    }
                ),
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
