"""Builds tracker and times whole commands. Importing it also lets OpenBLAS choose its fastest kernels."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
REPEATS = 3

Record = dict[str, Any]

for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "TRACKER_DB"):
    os.environ.pop(variable, None)


@dataclass(frozen=True)
class Timed:
    """One finished command."""

    seconds: float
    peak_mb: float
    output: str

    def find(self, pattern: str) -> str:
        """Returns the pattern's group in what the command printed."""
        match = re.search(pattern, self.output)
        if not match:
            sys.exit(f"nothing like {pattern} in:\n{self.output}")
        return match[1]

    def count(self, noun: str) -> int:
        """Returns the number that the command first printed before the noun."""
        return int(self.find(rf"([\d,]+) {noun}").replace(",", ""))


@dataclass(frozen=True)
class Tracker:
    """The program, and the scratch folder in which it runs."""

    program: Path
    folder: Path

    def call(self, *args: str | Path) -> Timed:
        """Runs one command, which must succeed."""
        with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
            start = time.perf_counter()
            process = subprocess.Popen([self.program, *args], cwd=self.folder, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            output = log.read()
        if process.returncode:
            sys.exit(f"{process.args!r} failed:\n{output}")
        return Timed(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output)

    def remove(self, pattern: str) -> None:
        """Deletes the files of the folder that match."""
        for file in self.folder.glob(pattern):
            file.unlink()

    def repeat(self, *args: str | Path, without: str | None = None) -> Timed:
        """Returns the median of several calls, before each of which the files that match `without` are removed."""
        calls = []
        for _ in range(REPEATS):
            if without:
                self.remove(without)
            calls.append(self.call(*args))
        return sorted(calls, key=lambda call: call.seconds)[REPEATS // 2]

    def run(self, grid: str, data: Path | None = None) -> Timed:
        """Returns the median run of a grid's text on a new database. Its data files are in the folder data."""
        (self.folder / "grid.toml").write_text(grid, encoding="utf-8")
        anchor = (data or self.folder).resolve() / "grid.toml"
        return self.repeat("run", "grid.toml", "--as", anchor, without="tracker.db*")

    def records(self, *args: str) -> list[Record]:
        """Returns what a command prints as JSON, without its warnings."""
        command = [str(self.program), *args, "--format", "json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
        if done.returncode:
            sys.exit(f"{command!r} failed:\n{done.stderr}")
        records: list[Record] = json.loads(done.stdout)
        return records

    def row(self, query: str) -> Record:
        """Returns the first row of a query on the last run's database."""
        return self.records("sql", query)[0]


@contextmanager
def built() -> Iterator[Tracker]:
    """Builds this checkout's tracker, unless TRACKER_PROGRAM names one. TMPDIR chooses the disk."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = Path(os.environ.get("TRACKER_PROGRAM", folder / "tracker")).resolve()
        if "TRACKER_PROGRAM" not in os.environ:
            subprocess.run(["go", "build", "-o", program, "./cmd/tracker"], cwd=BENCH.parent, check=True)
        yield Tracker(program, folder)


def print_row(*cells: str) -> None:
    """Prints a line of a Markdown table."""
    print("|", " | ".join([cells[0].ljust(28), *(cell.rjust(13) for cell in cells[1:])]), "|", flush=True)


def print_header(*cells: str) -> None:
    """Starts a Markdown table."""
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))
