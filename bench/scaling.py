"""Prints how tracker's time and memory grow with the work, and the speed of its other commands.

    python bench/scaling.py [--shrink N]

Each figure is the median of three whole commands. Needs only Go. --shrink divides the sizes, for a quick look.
"""

import argparse
from dataclasses import dataclass, replace

from harness import Timed, Tracker, built, print_header, print_row


@dataclass(frozen=True)
class Grid:
    """Heavy ball on a synthetic logistic problem, with one run for each setting and seed."""

    rows: int
    features: int
    settings: int
    iterations: int
    seeds: int = 1
    log_every: int = 1

    def __str__(self) -> str:
        betas = max(self.settings // 1000, 1)
        eta = f"{{ log = [1e-3, 1], count = {self.settings // betas} }}" if self.settings > 1 else "0.1"
        beta = f"{{ linear = [0, 0.9], count = {betas} }}" if betas > 1 else "0.5"
        return f"""iterations = {self.iterations}
            seeds = {self.seeds}
            confirm = 0
            log_every = {self.log_every}
            [[problem]]
            model = "logistic"
            rows = {self.rows}
            features = {self.features}
            scale = "rows"
            l2 = 1e-4
            [[sweep]]
            methods = "sgdm"
            eta = {eta}
            beta = {beta}
            """


def print_timed(label: str, timed: Timed, *more: str) -> None:
    print_row(label, f"{timed.seconds:.3f}", f"{timed.peak_mb:.0f}", *more)


def ten_times(tracker: Tracker, shrink: int) -> None:
    print_header("Ten times the", "Seconds", "Peak MB", "Time, times", "Memory, times")
    base = Grid(10_000 // shrink, 100, max(128 // shrink, 1), 100_000 // shrink, log_every=100)
    first = tracker.run(str(base))
    print_timed("(nothing)", first, "1", "1")
    for label, grid in {
        "rows": replace(base, rows=10 * base.rows),
        "features": replace(base, features=10 * base.features),
        "runs": replace(base, settings=10 * base.settings),
        "iterations": replace(base, iterations=10 * base.iterations),
    }.items():
        run = tracker.run(str(grid))
        print_timed(label, run, f"{run.seconds / first.seconds:.1f}", f"{run.peak_mb / first.peak_mb:.1f}")


def few_and_many_runs(tracker: Tracker, shrink: int) -> None:
    print_header("Settings × seeds × iterates", "Seconds", "Peak MB", "Runs/s", "M iterates/s")
    short, long = 100, 1_000_000 // shrink
    for settings, seeds, iterations in [
        *[(settings, 1, iterations) for iterations in (short, long) for settings in (1, 3, 9)],
        (100_000 // shrink, 1, short),
        (2, 10_000 // shrink, short),
        (2, max(500 // shrink, 1), 10_000),
        (max(1000 // shrink, 1), 1, 10_000),
    ]:
        run = tracker.run(str(Grid(20, 10, settings, iterations, seeds)))
        rate = settings * seeds / run.seconds
        print_timed(f"{settings:,} × {seeds:,} × {iterations:,}", run, f"{rate:,.0f}", f"{rate * iterations / 1e6:.2f}")


def a_million_runs(tracker: Tracker, shrink: int) -> None:
    print_header("Settings × seeds, 10 iterates", "Seconds", "Peak MB", "Again, s", "Again, MB", "Dry run, MB")
    for runs in (100_000 // shrink, 1_000_000 // shrink):
        for settings, seeds in [(runs, 1), (2, max(runs // 2, 1))]:
            first = tracker.run(str(Grid(20, 10, settings, 10, seeds)))
            again = tracker.repeat("run", "grid.toml")
            dry = tracker.call("run", "grid.toml", "--dry-run", "--db", "none.db")
            more = f"{again.seconds:.3f}", f"{again.peak_mb:.0f}", f"{dry.peak_mb:.0f}"
            print_timed(f"{settings:,} × {seeds:,}", first, *more)


def other_commands(tracker: Tracker, shrink: int) -> None:
    tracker.run(str(Grid(1000, 10, 256, 20_000 // shrink)))
    rows = tracker.row("SELECT count(*) AS n FROM iterates")["n"]
    print_header(f"On {rows:,} iterates", "Seconds", "Peak MB", "M rows/s")
    print_timed("--help", tracker.repeat("--help"), "")
    print_timed("list", tracker.repeat("list"), "")
    print_timed("run, finished already", tracker.repeat("run", "grid.toml"), "")
    print_timed("sql, one run", tracker.repeat("sql", "SELECT avg(batch_loss) FROM iterates WHERE run_id = 1"), "")
    for label, args in {
        "sql, all runs": ["sql", "SELECT avg(batch_loss) FROM iterates"],
        "export to SQLite": ["export", "out.sqlite"],
        "export to Parquet": ["export", "out.parquet", "--table", "iterates"],
        "export to CSV": ["export", "out.csv", "--table", "iterates"],
        "merge": ["merge", "tracker.db", "--db", "out.db"],
    }.items():
        timed = tracker.repeat(*args, without="out.*")
        print_timed(label, timed, f"{rows / timed.seconds / 1e6:.1f}")


def many_seeds(tracker: Tracker, shrink: int) -> None:
    seeds = max(1000 // shrink, 1)
    tracker.run(str(Grid(100, 10, 25, 1000, seeds)))
    print_header(f"On 25 settings × {seeds:,} seeds", "Seconds", "Peak MB")
    print_timed("rank", tracker.repeat("rank"))
    print_timed("rank at another tolerance", tracker.repeat("rank", "--tolerance", "1e-2"))
    print_timed("report", tracker.repeat("report", "out.html"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shrink", type=int, default=1, metavar="N")
    shrink = parser.parse_args().shrink
    with built() as tracker:
        ten_times(tracker, shrink)
        few_and_many_runs(tracker, shrink)
        a_million_runs(tracker, shrink)
        other_commands(tracker, shrink)
        many_seeds(tracker, shrink)


if __name__ == "__main__":
    main()
