"""What MLflow's own client must find at `tracker serve --ingest`. ingest_test.go runs this."""

import math
import os
import pathlib
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import mlflow
import requests
from mlflow.entities import Metric
from mlflow.exceptions import MlflowException

client = mlflow.MlflowClient()


def history(run_id, key):
    return [(m.step, m.timestamp, repr(m.value)) for m in client.get_metric_history(run_id, key)]


class Client(unittest.TestCase):
    def setUp(self):
        self.experiment = mlflow.set_experiment(self._testMethodName).experiment_id

    def test_values_come_back_as_sent(self):
        values = [math.nan, math.inf, -math.inf, -0.0, 0.1, 5e-324, 1.7976931348623157e308]
        with mlflow.start_run(run_name="<b>é</b>") as run:
            mlflow.log_param("lr", 0.1)
            mlflow.set_tag("note", "it's 'quoted'")
            for _ in range(2):
                for step, value in enumerate(values):
                    mlflow.log_metric("loss", value, step=step, timestamp=1000 + step)
                    mlflow.log_metrics({"val/x": value}, step=step, timestamp=1000 + step)
        for key in ["loss", "val/x"]:
            self.assertEqual(history(run.info.run_id, key), [(i, 1000 + i, repr(x)) for i, x in enumerate(values)])
        stored = client.get_run(run.info.run_id)
        self.assertEqual((stored.info.run_name, stored.info.status), ("<b>é</b>", "FINISHED"))
        self.assertEqual((stored.data.params, stored.data.tags["note"]), ({"lr": "0.1"}, "it's 'quoted'"))
        self.assertEqual(stored.data.metrics["loss"], values[-1])

    def test_eight_clients(self):
        def log(seed):
            own = mlflow.MlflowClient()
            run_id = own.create_run(self.experiment).info.run_id
            own.log_param(run_id, "seed", seed)
            for step in range(25):
                own.log_metric(run_id, "loss", seed - step, timestamp=1, step=step)
            own.log_batch(run_id, [Metric("loss", seed - step, 1, step) for step in range(25, 1500)])
            own.set_terminated(run_id)
            return run_id

        with ThreadPoolExecutor(8) as pool:
            for seed, run_id in enumerate(pool.map(log, range(8))):
                self.assertEqual(history(run_id, "loss"), [(i, 1, repr(float(seed - i))) for i in range(1500)])

    def test_nested_resumed_and_searched(self):
        with mlflow.start_run() as parent:
            for lr in [1, 2]:
                with mlflow.start_run(nested=True) as child:
                    mlflow.log_metrics({"loss": lr}, synchronous=False).wait()
        with mlflow.start_run(child.info.run_id):
            mlflow.log_metric("loss", 0.5, step=1)
        found = mlflow.search_runs(
            filter_string=f"tags.mlflow.parentRunId = '{parent.info.run_id}'", order_by=["metrics.loss DESC"]
        )
        self.assertEqual(list(found["metrics.loss"]), [1, 0.5])
        self.assertIn(self.experiment, [e.experiment_id for e in mlflow.search_experiments()])

    def test_asynchronous_values_without_steps_keep_their_order(self):
        values = [float(i * 7 % 11) for i in range(11)]
        with mlflow.start_run() as run:
            client.log_batch(run.info.run_id, [Metric("cost", x, 1, 0) for x in values], synchronous=False).wait()
        self.assertEqual([m.value for m in client.get_metric_history(run.info.run_id, "cost")], values)

    def test_artifacts_come_back(self):
        texts = {
            "a.txt": "",
            "deep/er/50% é+&.html": "<script>",
            "deep/why?.txt": "x" * (20 << 20),
            "CON": "same",
            "b": "same",
        }
        with mlflow.start_run() as run, tempfile.TemporaryDirectory() as folder:
            mlflow.log_text("an earlier version", "a.txt")
            for name, text in texts.items():
                mlflow.log_text(text, name)
            mlflow.log_table({"x": [1]}, "table.json")
            mlflow.log_table({"x": [2]}, "table.json")
            self.assertEqual(list(mlflow.load_table("table.json", [run.info.run_id])["x"]), [1, 2])
            listed = [(f.path, f.is_dir, f.file_size) for f in client.list_artifacts(run.info.run_id, "deep")]
            self.assertEqual(listed, [("deep/er", True, None), ("deep/why?.txt", False, 20 << 20)])
            mlflow.artifacts.download_artifacts(run_id=run.info.run_id, dst_path=folder)
            self.assertEqual({name: pathlib.Path(folder, name).read_text() for name in texts}, texts)

    def test_tags_and_experiments_change(self):
        with mlflow.start_run(tags={"gone": "1", "kept": "2"}) as run:
            mlflow.delete_tag("gone")
            mlflow.set_experiment_tag("team", "ours")
            mlflow.log_params({"lr": "1e-1", "optimizer": "sgd"})
        self.assertEqual({"gone", "kept"} & client.get_run(run.info.run_id).data.tags.keys(), {"kept"})
        for text in [
            "params.lr = 0.1",
            "params.optimizer LIKE 's%'",
            f"attributes.run_id IN ('{run.info.run_id}', 'a')",
        ]:
            self.assertEqual(list(mlflow.search_runs(filter_string=text).run_id), [run.info.run_id])
        client.rename_experiment(self.experiment, "renamed")
        self.assertEqual([e.name for e in mlflow.search_experiments(filter_string="tags.team = 'ours'")], ["renamed"])
        mlflow.delete_experiment(self.experiment)
        self.assertEqual(mlflow.search_experiments(filter_string="name LIKE 'ren%'"), [])
        self.assertEqual(len(client.search_runs([self.experiment])), 0)
        client.restore_experiment(self.experiment)
        self.assertEqual(len(client.search_runs([self.experiment])), 1)

    def test_refusals_change_nothing(self):
        run_id = client.create_run(self.experiment).info.run_id
        client.log_param(run_id, "lr", 1)
        before = client.get_run(run_id).to_dictionary()

        with mock.patch.dict(os.environ), self.assertRaisesRegex(MlflowException, "UNAUTHENTICATED"):
            del os.environ["MLFLOW_TRACKING_TOKEN"]
            client.log_metric(run_id, "loss", 1)
        with self.assertRaisesRegex(MlflowException, "over the limit"):
            client.set_tag(run_id, "large", "x" * (16 << 20))
        with self.assertRaisesRegex(MlflowException, "cannot change"):
            client.log_param(run_id, "lr", 2)
        upload = f"{os.environ['MLFLOW_TRACKING_URI']}/api/2.0/mlflow-artifacts/artifacts/{run_id}/weights.txt"
        self.assertEqual(requests.put(upload, data=bytes(32 << 20)).json()["error_code"], "UNAUTHENTICATED")
        with self.assertRaisesRegex(MlflowException, "no model registry"):
            client.create_registered_model("mine")
        from_a_page = requests.post(
            os.environ["MLFLOW_TRACKING_URI"] + "/api/2.0/mlflow/runs/log-metric",
            json={"run_id": run_id, "key": "loss", "value": 1},
            headers={"Authorization": "Bearer " + os.environ["MLFLOW_TRACKING_TOKEN"], "Origin": "http://localhost:1"},
        )
        self.assertEqual(from_a_page.json()["error_code"], "PERMISSION_DENIED")

        self.assertEqual(client.get_run(run_id).to_dictionary(), before)
        self.assertEqual(client.list_artifacts(run_id), [])
        self.assertEqual(list(pathlib.Path().rglob("weights.txt")), [])


if __name__ == "__main__":
    unittest.main()
