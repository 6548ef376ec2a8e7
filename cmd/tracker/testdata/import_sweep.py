"""Logs one sweep to each store that is named, and writes it as a table too. With "more", it changes what is there."""

import sys

import mlflow
import pandas as pd


def descend(lr, momentum):
    x, velocity = 1.0, 0.0
    for step in range(8):
        yield step, x * x / 2
        velocity = momentum * velocity + x
        x -= lr * velocity


def sweep():
    mlflow.set_experiment("sweep: é")
    mlflow.set_experiment_tag("tracker.eta", "opt/alpha")
    for optimizer, momentum in [("plain", 0), ("heavy", 0.5)]:
        with mlflow.start_run(run_name=optimizer):
            mlflow.log_params({"optimizer": optimizer, "momentum": momentum})
            for lr in [0.1, 1e200]:
                with mlflow.start_run(run_name=f"{optimizer} {lr}", nested=True, tags={"note": "two\nlines"}):
                    mlflow.log_param("opt/alpha", lr)
                    for step, loss in descend(lr, momentum):
                        mlflow.log_metric("train/loss", loss, step=step)
                        rows.append([f"{optimizer} {lr}", optimizer, momentum, lr, step, loss])
    for status in ["FAILED", "KILLED", "deleted", "later deleted", "growing"]:
        run = client.create_run(mlflow.get_experiment_by_name("sweep: é").experiment_id, run_name=status).info.run_id
        client.log_metric(run, "train/loss", 2.0, step=0)
        client.log_dict(run, {"status": status}, "config/run.json")
        if status == "deleted":
            client.delete_run(run)
        elif status != "growing":
            client.set_terminated(run, status if status.isupper() else "FINISHED")
    with mlflow.start_run(run_name="123"):
        model = mlflow.initialize_logged_model(name="net")
        client.log_model_artifact(model.model_id, __file__)
        for loss in [3, 1, 2]:
            mlflow.log_metric("train/loss", loss)
    client.delete_experiment(client.create_experiment("gone"))


def more():
    runs = {
        run.info.run_name: run.info.run_id
        for run in client.search_runs([client.get_experiment_by_name("sweep: é").experiment_id])
    }
    client.delete_run(runs["later deleted"])
    client.set_tag(runs["123"], "note", "added")
    client.log_metric(runs["growing"], "train/loss", 1.0, step=1)
    client.log_dict(runs["growing"], {"status": "grown"}, "config/run.json")
    client.set_terminated(runs["growing"])


for uri in sys.argv[2:]:
    mlflow.set_tracking_uri(uri)
    client, rows = mlflow.MlflowClient(), []
    {"sweep": sweep, "more": more}[sys.argv[1]]()
if rows:
    table = pd.DataFrame(rows, columns=["run", "optimizer", "momentum", "opt/alpha", "step", "train/loss"])
    table.to_csv("table.csv")
