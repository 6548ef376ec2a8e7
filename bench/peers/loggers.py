"""Times two other ways to put an iterate's two metrics into SQLite, with nothing to compute.

python bench/peers/loggers.py [sqlite3|mlflow]
"""

import json
import os
import random
import sqlite3
import sys
import tempfile
import time


def with_sqlite3(path: str, count: int = 2_000_000) -> float:
    """Returns the iterates a second of one executemany in one transaction."""
    db = sqlite3.connect(path)
    db.executescript("""
        pragma journal_mode = wal; pragma synchronous = normal;
        create table iterates (run int, iteration int, a real, b real, primary key (run, iteration)) without rowid""")
    rows = [(i // 1000, i % 1000, random.random(), random.random()) for i in range(count)]
    start = time.perf_counter()
    db.executemany("insert into iterates values (?, ?, ?, ?)", rows)
    db.commit()
    db.close()
    return count / (time.perf_counter() - start)


def with_mlflow(path: str, count: int = 20_000) -> float:
    """Returns the iterates a second of MLflow's own store, given its largest batches."""
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    from mlflow import MlflowClient
    from mlflow.entities import Metric

    client = MlflowClient(f"sqlite:///{path}")
    run = client.create_run(client.create_experiment("bench")).info.run_id
    batches = [
        [Metric(key, random.random(), 0, step) for step in range(first, first + 500) for key in "ab"]
        for first in range(0, count, 500)
    ]
    start = time.perf_counter()
    for batch in batches:
        client.log_batch(run, metrics=batch)
    return count / (time.perf_counter() - start)


if __name__ == "__main__":
    loggers = {"sqlite3": with_sqlite3, "mlflow": with_mlflow}
    for name in sys.argv[1:] or loggers:
        with tempfile.TemporaryDirectory() as folder:
            rate = loggers[name](os.path.join(folder, "log.db"))
        print(json.dumps({"peer": name, "iterates_per_second": round(rate)}))
