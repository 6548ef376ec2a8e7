"""Times one run to a relative gap of 1e-8, beside scikit-learn.

    python bench/saga.py DATA [PROBLEM...]

DATA is a folder with a9a and news20.bz2 from the LIBSVM collection. Needs Go and scikit-learn.

Ours is a run with the method's defaults that stops at the tolerance, logging every iterate or every
thousandth. The whole command logs every iterate, and also reads the data and solves for the optimum;
"computing" leaves those out. scikit-learn's SAGA is timed on one fit of the same objective, told
beforehand the fewest passes that reach the gap; its "command" is that and the reading of the file.
"""

import argparse
import bisect
import re
import timeit
import tomllib
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import REPEATS, Timed, Tracker, built, print_header, print_row  # before NumPy, for OpenBLAS

# isort: split
import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

TOLERANCE = 1e-8
MOST_PASSES = 1024
PROBLEMS = {
    "a9a": 'data = "a9a"\nl2 = "1/n"',
    "news20": 'data = "news20.bz2"\nl2 = 1e-5\nscale = "rows"\npositive = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]',
}


def grid(problem: str, method: str, passes: int = MOST_PASSES) -> str:
    return f"""passes = {passes}
        confirm = 0
        tolerance = {TOLERANCE}
        stop_at_tolerance = true
        [[problem]]
        model = "logistic"
        {problem}
        [[sweep]]
        methods = "{method}"
        """


def seconds_of(work: Callable[[], object]) -> float:
    return median(timeit.repeat(work, number=1, repeat=REPEATS))


def seconds_computing(run: Timed) -> float:
    """Reads the duration in "Computed 1 run in 1m2.5s."."""
    units = {"ms": 1e-3, "s": 1, "m": 60, "h": 3600}
    parts = re.findall(r"([\d.]+)(ms|s|m|h)", run.find(r"Computed .* in (\S+)\."))
    return sum(float(number) * units[unit] for number, unit in parts)


def scikit_saga(data: Path, problem: str, l2: float, optimum: float) -> tuple[int, float]:
    """Returns the fewest passes that reach the tolerance, and the seconds of that fit."""
    keys = tomllib.loads(problem)
    a, labels = load_svmlight_file(str(data / keys["data"]))
    a.indices, a.indptr = a.indices.astype(np.int32), a.indptr.astype(np.int32)  # its SAGA takes no other
    a = normalize(a) if keys.get("scale") == "rows" else a
    b = np.isin(labels, keys.get("positive", labels.max()))

    def fit(passes: int) -> LogisticRegression:
        settings = {"C": 1 / (len(b) * l2), "fit_intercept": False, "tol": 0, "random_state": 0}
        return LogisticRegression(solver="saga", max_iter=passes, **settings).fit(a, b)

    def reaches(passes: int) -> bool:
        x = fit(passes).coef_[0]
        z = a @ x
        objective = np.mean(np.logaddexp(0, z) - b * z) + l2 / 2 * x @ x
        return bool(objective - optimum <= TOLERANCE * (np.log(2) - optimum))

    enough = 1
    while not reaches(enough):
        enough *= 2
        if enough > MOST_PASSES:
            raise SystemExit(f"scikit-learn does not reach the gap in {MOST_PASSES} passes")
    fewest = bisect.bisect_left(range(enough), True, lo=enough // 2 + 1, key=reaches)
    return fewest, seconds_of(lambda: fit(fewest))


def compare_solving(tracker: Tracker, data: Path, name: str) -> None:
    print_header(name, "Passes", "Computing, s", "Logging all, s", "Command, s", "Outcome")
    for method in ("saga", "svrg", "katyusha"):
        thinned = tracker.run("log_every = 1000\n" + grid(PROBLEMS[name], method), data)
        run = tracker.run(grid(PROBLEMS[name], method), data)
        result = tracker.row("SELECT outcome, round(passes_to_tolerance, 1) AS passes FROM runs")
        times = (f"{seconds:.2f}" for seconds in (seconds_computing(thinned), seconds_computing(run), run.seconds))
        print_row(method, str(result["passes"] or "–"), *times, result["outcome"])
    solved = tracker.row("SELECT l2, optimal_objective FROM problems")
    passes, seconds = scikit_saga(data, PROBLEMS[name], solved["l2"], solved["optimal_objective"])
    reading = seconds_of(lambda: load_svmlight_file(str(data / tomllib.loads(PROBLEMS[name])["data"])))
    print_row("scikit-learn's SAGA", str(passes), f"{seconds:.2f}", "", f"{reading + seconds:.2f}", "converged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("problems", nargs="*", default=list(PROBLEMS))
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    with built() as tracker:
        for name in args.problems:
            compare_solving(tracker, args.data, name)


if __name__ == "__main__":
    main()
