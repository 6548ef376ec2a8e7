"""Times batches of 1,000 values into `tracker serve --ingest` and into MLflow's own SQLite store.

    python bench/ingest.py [TRACKER]

TRACKER is the program, by default the one on PATH. Needs mlflow-skinny, sqlalchemy and alembic.
Each line gives values a second, and the ratio to MLflow's store:

    mlflow store    MLflow's SQLite store, called in this process with no HTTP
    tracker store   tracker over HTTP, given requests that are already encoded
    tracker client  tracker through MLflow's client, which spends most of the time encoding

The time includes ending the run, which is when tracker packs the series.
"""

# mypy: allow-untyped-calls

import http.client
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT"] = "true"
os.environ["MLFLOW_TRACKING_TOKEN"] = TOKEN = os.urandom(16).hex()

from mlflow import MlflowClient
from mlflow.entities import Metric
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

VALUES = 100_000
REPEATS = 3

Batches = list[list[Metric]]


@contextmanager
def serving(program: str, database: str) -> Iterator[str]:
    command = [program, "serve", "--ingest", "--db", database, "--addr", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield next(line.strip().split("=")[1] for line in server.stdout if "MLFLOW_TRACKING_URI=" in line)
        finally:
            server.terminate()


def seconds_in_mlflow_store(store: SqlAlchemyStore, batches: Batches) -> float:
    run = store.create_run("0", "bench", 0, [], "bench").info.run_id
    start = time.perf_counter()
    for batch in batches:
        store.log_batch(run, batch, [], [])
    return time.perf_counter() - start


def seconds_in_tracker_store(uri: str, batches: Batches) -> float:
    run = MlflowClient(uri).create_run("0").info.run_id
    requests = []
    for batch in batches:
        metrics = [{"key": m.key, "value": m.value, "timestamp": m.timestamp, "step": m.step} for m in batch]
        requests.append(("log-batch", json.dumps({"run_id": run, "metrics": metrics})))
    requests.append(("update", json.dumps({"run_id": run, "status": "FINISHED"})))
    connection = http.client.HTTPConnection(urlsplit(uri).netloc)
    start = time.perf_counter()
    for endpoint, body in requests:
        connection.request("POST", f"/api/2.0/mlflow/runs/{endpoint}", body, {"Authorization": f"Bearer {TOKEN}"})
        response = connection.getresponse()
        answer = response.read()
        assert response.status == 200, answer
    seconds = time.perf_counter() - start
    assert len(MlflowClient(uri).get_metric_history(run, "loss")) == VALUES // 2
    return seconds


def seconds_through_client(uri: str, batches: Batches) -> float:
    client = MlflowClient(uri)
    run = client.create_run("0").info.run_id
    start = time.perf_counter()
    for batch in batches:
        client.log_batch(run, batch)
    client.set_terminated(run)
    return time.perf_counter() - start


def main(program: str) -> None:
    now = int(time.time() * 1000)
    batches = [
        [Metric(key, random.random(), now + step, step) for step in range(first, first + 500) for key in ("loss", "x")]
        for first in range(0, VALUES // 2, 500)
    ]
    with tempfile.TemporaryDirectory() as folder, serving(program, f"{folder}/tracker.db") as uri:
        store = SqlAlchemyStore(f"sqlite:///{folder}/mlflow.db", folder)
        ways: dict[str, Callable[[], float]] = {
            "mlflow store": lambda: seconds_in_mlflow_store(store, batches),
            "tracker store": lambda: seconds_in_tracker_store(uri, batches),
            "tracker client": lambda: seconds_through_client(uri, batches),
        }
        rounds = [{name: way() for name, way in ways.items()} for _ in range(REPEATS)]
    rates = {name: VALUES / min(seconds[name] for seconds in rounds) for name in ways}
    for name, rate in rates.items():
        print(f"{name:15}{rate:10,.0f} values/s{rate / rates['mlflow store']:8.1f}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "tracker")
