"""Times the reading of data files, beside scikit-learn for LIBSVM and pandas for numeric CSV.

    python bench/reading.py DATA

DATA is a folder with a9a and news20.bz2 from the LIBSVM collection. Needs Go, pandas and scikit-learn.

Ours is a whole dry run: it starts, reads, prepares and hashes the data. Theirs is one call, after the imports.
"""

import argparse
import bz2
import resource
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import REPEATS, Tracker, built, print_header, print_row  # before NumPy, for OpenBLAS

# isort: split
import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

GRID = """passes = 1
confirm = 0
[[problem]]
model = "linear"
data = '{}'
l2 = 1e6
[[sweep]]
methods = "gd"
"""


def tables(folder: Path) -> Iterator[Path]:
    """Writes tables whose cells are long, short and very short."""
    random = np.random.default_rng(0)
    normal = random.normal(size=(100_000, 30))
    pixels = random.integers(256, size=(10_000, 785)) * (random.random((10_000, 785)) < 0.2)
    for name, values in {"17-digits": normal, "4-decimals": normal.round(4), "pixels": pixels}.items():
        file = folder / f"{name}.csv"
        pd.DataFrame(values).add_prefix("x").rename(columns={"x0": "y"}).to_csv(file, index=False)
        yield file


def seconds_of(work: Callable[[], object]) -> tuple[float, float]:
    """Returns the median wall time, and the median processor time of this process and its children."""

    def clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    marks = [clocks()]
    for _ in range(REPEATS):
        work()
        marks.append(clocks())
    wall, processor = np.median(np.diff(marks, axis=0), axis=0)
    return wall, processor


def compare(tracker: Tracker, file: Path, read: Callable[[str], object]) -> None:
    (tracker.folder / "grid.toml").write_text(GRID.format(file), encoding="utf-8")
    tracker.remove("tracker.db*")
    tracker.call("run", "grid.toml")  # so that the dry run has no optimum to find
    ours = seconds_of(lambda: tracker.call("run", "grid.toml", "--dry-run"))
    theirs = seconds_of(lambda: read(str(file)))
    print_row(file.name, f"{file.stat().st_size / 1e6:.1f}", *(f"{seconds:.3f}" for seconds in (*ours, *theirs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    with built() as tracker:
        print_header("File", "MB", "tracker, s", "Its CPU, s", "Peer, s", "Its CPU, s")
        plain = tracker.folder / "news20"
        plain.write_bytes(bz2.decompress((data / "news20.bz2").read_bytes()))
        for file in (data / "a9a", plain, data / "news20.bz2"):
            compare(tracker, file, load_svmlight_file)
        for file in tables(tracker.folder):
            compare(tracker, file, pd.read_csv)


if __name__ == "__main__":
    main()
