"""Checks that an answer holds: on other seeds, at a slightly other budget, and on seeds that played no part.

    python bench/answers.py grid.toml
    python bench/answers.py --data heart_scale housing_scale

Each grid is run on ten disjoint sets of seeds. A budget of 30 passes also takes the values 29 to 32.
"""

import argparse
import itertools
import json
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Record = dict[str, Any]
UNSEEN_SEEDS = 100


@dataclass
class Tally:
    """What was found on one grid."""

    orders: set[tuple[str, str, str]] = field(default_factory=set)  # problem, ahead, behind
    pairs: int = 0
    apart: int = 0
    shares: list[float] = field(default_factory=list)  # of unseen seeds that converge
    covered: int = 0
    scoring_seeds: int = 0

    def add_ranks(self, answer: list[Record]) -> None:
        for a, b in itertools.combinations(answer, 2):
            if a["problem"] == b["problem"]:
                self.pairs += 1
                if a["rank"] < b["rank"]:
                    self.apart += 1
                    self.orders.add((a["problem"], a["label"], b["label"]))

    def swaps(self) -> list[tuple[str, str, str]]:
        return sorted((problem, a, b) for problem, a, b in self.orders if a < b and (problem, b, a) in self.orders)


def tracker(program: str, folder: Path, *arguments: str) -> str:
    return subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def with_keys(grid: str, **keys: object) -> str:
    """Sets top-level keys."""
    for key, value in keys.items():
        grid = f"{key} = {value}\n" + re.sub(rf"(?m)^{key} = .*$", "", grid, count=1)
    return grid


def unseen_costs(program: str, folder: Path, grid: str, chosen: list[Record], first_seed: int) -> list[list[float]]:
    """Runs each chosen setting on seeds that played no part in choosing or scoring it."""
    text = with_keys(grid[: grid.index("[[sweep]]")], confirm=0, seeds=list(range(first_seed, first_seed + UNSEEN_SEEDS)))
    for m in chosen:
        keys = {"methods": m["method"], "problems": m["problem"], "eta": m["eta"], "beta": m["beta"]}
        keys |= {key: m["settings"].get(key) for key in ("eta_unit", "batch", "implicit")}
        text += "[[sweep]]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in keys.items() if v is not None)
    (folder / "unseen.toml").write_text(text)
    tracker(program, folder, "run", "unseen.toml", "--db", "unseen.db")
    query = "SELECT problem, method, coalesce(passes_to_settle, 9e999) AS cost FROM runs"
    runs = json.loads(tracker(program, folder, "sql", query, "--db", "unseen.db", "--format", "json"))
    return [[r["cost"] for r in runs if (r["problem"], r["method"]) == (m["problem"], m["method"])] for m in chosen]


def check(program: str, grid: str, trials: int, verbose: bool) -> Tally:
    tally = Tally()
    seeds = int(re.findall(r"(?m)^seeds = (\d+)", grid)[0])
    for trial in range(trials):
        text = with_keys(grid, seeds=list(range(trial * seeds + 1, (trial + 1) * seeds + 1)))
        if re.search(r"(?m)^passes = 30\b", text):
            text = with_keys(text, passes=29 + trial % 4)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "grid.toml").write_text(text)
            tracker(program, folder, "run", "grid.toml")
            answer = json.loads(tracker(program, folder, "rank", "--format", "json"))
            tally.add_ranks(answer)
            tally.scoring_seeds = max(m["seeds"] for m in answer)
            chosen = [m for m in answer if m["value"] is not None]
            all_costs = unseen_costs(program, folder, text, chosen, 1000 * (trial + 1)) if chosen else []
        for m, costs in zip(chosen, all_costs, strict=True):
            tally.shares.append(sum(cost < float("inf") for cost in costs) / len(costs))
            tally.covered += m["value_low"] <= statistics.median(costs) <= m["value_high"]
            m["unseen"] = tally.shares[-1]
        if verbose:
            print(" ", "  ".join(describe(m) for m in answer), flush=True)
    return tally


def describe(m: Record) -> str:
    cost = f"{m['value']:.3g} [{m['unseen']:.0%}]" if m["value"] else f"{m['seeds_converged']}/{m['seeds']}"
    return f"{m['rank']}.{m['label']} {cost}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grids", nargs="*", type=Path, help="grids on synthetic data, or with absolute paths")
    parser.add_argument("--data", nargs="+", type=Path, default=[], help="files for tracker init --data")
    parser.add_argument("--tracker", default="tracker")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--verbose", action="store_true", help="print every answer")
    options = parser.parse_args()

    grids = {path.name: path.read_text() for path in options.grids}
    for path in options.data:
        with tempfile.TemporaryDirectory() as name:
            tracker(options.tracker, Path(name), "init", "--data", str(path.resolve()))
            grids[path.name] = (Path(name) / "grid.toml").read_text()
    print("| Grid | Scoring seeds | Pairs in opposite order | Pairs told apart | Least share converged | Covered |")
    for name, grid in grids.items():
        t = check(options.tracker, grid, options.trials, options.verbose)
        print(
            f"| {name} | {t.scoring_seeds} | {t.swaps() or 0} | {t.apart / t.pairs:.0%} "
            f"| {min(t.shares, default=1):.0%} | {t.covered} of {len(t.shares)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
