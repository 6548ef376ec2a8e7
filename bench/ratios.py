"""Prints how many times faster tracker is than its peers on the grids in bench/grids.

    python bench/ratios.py DATA [GRID...]

DATA is a folder with a9a and news20.bz2 from the LIBSVM collection, and with digits.npz (scikit-learn's)
and fashion.npz (Fashion-MNIST), which hold the arrays X and y. A GRID is a name, such as dense,
or a file. Needs Linux, Go, NumPy, SciPy, scikit-learn, Numba and JAX, and an otherwise idle machine.

The peers' time is the sum over the grid's methods of the faster peer's time. Ours is the median
wall time of the whole `tracker run` on a new database, with reading, solving for the optimum and
logging, none of which the peers pay for. For the grid named logging, the peer is Python's sqlite3
at the rate at which it stores iterates with nothing to compute. Where JAX is the only peer, it is
also timed in float32. TRACKER_KERNEL chooses our kernel.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from harness import BENCH, built, print_header, print_row

AUTODIFF_GRIDS = ["softmax", "network-small", "network"]
JAX_GRIDS = ["rules", *AUTODIFF_GRIDS]
GRIDS = ["small-batch", "dense", "a9a", "text", "text-momentum", "logging", *JAX_GRIDS]


def ask_peer(script: str, *args: str | Path, float64: bool = True) -> list[dict[str, Any]]:
    """Returns the JSON lines of a program in bench/peers."""
    environment = os.environ | {"JAX_ENABLE_X64": str(int(float64))}
    output = subprocess.check_output([sys.executable, BENCH / "peers" / script, *args], env=environment)
    return [json.loads(line) for line in output.splitlines()]


def fastest_peers(data: Path, grid: Path, iterates: int, float64: bool = True) -> tuple[float, str]:
    """Returns the peers' seconds for a grid, and which peers those are."""
    if grid.stem == "logging":
        return iterates / ask_peer("loggers.py", "sqlite3")[0]["iterates_per_second"], "sqlite3"
    script = "with_autodiff.py" if grid.stem in AUTODIFF_GRIDS else "optimisers.py"
    slowest_first = sorted(ask_peer(script, data, grid, float64=float64), key=lambda line: -line["seconds"])
    fastest = {line["method"]: line for line in slowest_first}.values()
    return sum(line["seconds"] for line in fastest), ", ".join(sorted({line["peer"] for line in fastest}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("grids", nargs="*", default=GRIDS)
    args = parser.parse_args()
    with built() as tracker:
        print_header("Grid", "Peer", "Peers, s", "In float32", "tracker, s", "Ratio", "Peak MB", "Kernel")
        for name in args.grids:
            grid = BENCH / "grids" / f"{name}.toml" if name in GRIDS else Path(name)
            ours = tracker.run(grid.read_text(encoding="utf-8"), args.data)
            iterates = ours.count("iterate")
            seconds, peers = fastest_peers(args.data, grid, iterates)
            print_row(
                grid.stem,
                peers,
                f"{seconds:.2f}",
                f"{fastest_peers(args.data, grid, iterates, float64=False)[0]:.2f}" if name in JAX_GRIDS else "",
                f"{ours.seconds:.2f}",
                f"{seconds / ours.seconds:.1f}",
                f"{ours.peak_mb:.0f}",
                ours.find(r"with the (\w+) kernel"),
            )


if __name__ == "__main__":
    main()
