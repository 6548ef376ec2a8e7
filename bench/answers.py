"""Checks that an answer holds: on other seeds, at a slightly other budget, and on seeds that played no part.

    python bench/answers.py [GRID...] [--data FILE...]

Each grid is run on ten disjoint sets of seeds. A budget of 30 passes also takes the values 29 to 32.
Needs only Go.
"""

import argparse
import itertools
import json
import math
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from harness import Record, Tracker, built, print_header, print_row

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


def with_keys(grid: str, **keys: object) -> str:
    """Sets top-level keys."""
    for key, value in keys.items():
        grid = f"{key} = {value}\n" + re.sub(rf"(?m)^{key} = .*$", "", grid, count=1)
    return grid


def run_afresh(tracker: Tracker, grid: str) -> None:
    tracker.remove("tracker.db*")
    (tracker.folder / "grid.toml").write_text(grid, encoding="utf-8")
    tracker.call("run", "grid.toml")


def unseen_costs(tracker: Tracker, grid: str, chosen: list[Record], first_seed: int) -> list[list[float]]:
    """Runs each chosen setting on seeds that played no part in choosing or scoring it."""
    seeds = list(range(first_seed, first_seed + UNSEEN_SEEDS))
    text = with_keys(grid[: grid.index("[[sweep]]")], confirm=0, seeds=seeds)
    for m in chosen:
        keys = {"methods": m["method"], "problems": m["problem"], "eta": m["eta"], "beta": m["beta"]}
        keys |= {key: m["settings"].get(key) for key in ("eta_unit", "batch", "implicit", "schedule", "weight_decay")}
        text += "[[sweep]]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in keys.items() if v is not None)
    run_afresh(tracker, text)
    costs = defaultdict(list)
    for run in tracker.records("sql", "SELECT problem, method, passes_to_settle AS cost FROM runs"):
        costs[run["problem"], run["method"]].append(math.inf if run["cost"] is None else run["cost"])
    return [costs[m["problem"], m["method"]] for m in chosen]


def check(tracker: Tracker, grid: str, trials: int, verbose: bool) -> Tally:
    tally = Tally()
    seeds = int(re.findall(r"(?m)^seeds = (\d+)", grid)[0])
    for trial in range(trials):
        text = with_keys(grid, seeds=list(range(trial * seeds + 1, (trial + 1) * seeds + 1)))
        if re.search(r"(?m)^passes = 30\b", text):
            text = with_keys(text, passes=29 + trial % 4)
        run_afresh(tracker, text)
        answer = tracker.records("rank")
        tally.add_ranks(answer)
        tally.scoring_seeds = max(tally.scoring_seeds, *(m["seeds"] for m in answer))
        chosen = [m for m in answer if m["value"] is not None]
        all_costs = unseen_costs(tracker, text, chosen, 1000 * (trial + 1)) if chosen else []
        for m, costs in zip(chosen, all_costs, strict=True):
            m["unseen"] = statistics.mean(map(math.isfinite, costs))
            tally.shares.append(m["unseen"])
            tally.covered += m["value_low"] <= statistics.median(costs) <= m["value_high"]
        if verbose:
            print(" ", "  ".join(describe(m) for m in answer), flush=True)
    return tally


def describe(m: Record) -> str:
    cost = f"{m['value']:.3g} [{m['unseen']:.0%}]" if m["value"] else f"{m['seeds_converged']}/{m['seeds']}"
    return f"{m['rank']}.{m['label']} {cost}"


def proposed_grid(tracker: Tracker, data: Path) -> str:
    tracker.remove("grid.toml")
    tracker.call("init", "--data", data.resolve())
    return (tracker.folder / "grid.toml").read_text(encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grids", nargs="*", type=Path, help="grids on synthetic data, or with absolute paths")
    parser.add_argument("--data", nargs="+", type=Path, default=[], help="files for tracker init --data")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--verbose", action="store_true", help="print every answer")
    options = parser.parse_args()

    with built() as tracker:
        grids = {path.name: path.read_text(encoding="utf-8") for path in options.grids}
        grids |= {path.name: proposed_grid(tracker, path) for path in options.data}
        print_header("Grid", "Scoring seeds", "Pairs swapped", "Told apart", "Least share", "Covered")
        for name, grid in grids.items():
            tally = check(tracker, grid, options.trials, options.verbose)
            print_row(
                name,
                str(tally.scoring_seeds),
                str(tally.swaps() or 0),
                f"{tally.apart / tally.pairs:.0%}",
                f"{min(tally.shares):.0%}" if tally.shares else "–",
                f"{tally.covered} of {len(tally.shares)}",
            )


if __name__ == "__main__":
    main()
