"""A sweep with a plain PyTorch loop. One run raises, one ends at chance, and the last is sent SIGTERM.

Each run is a process of its own, as on a cluster. The best run by pandas is printed last.
"""

import multiprocessing
import time

import matplotlib.figure
import mlflow
import torch


def train(lr, trouble, midway):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    x = torch.randn(1200, 8)
    y = x[:, :4].argmax(1)
    layers = [torch.nn.Linear(8, 16), torch.nn.ReLU(), torch.nn.Linear(16, 16), torch.nn.ReLU(), torch.nn.Linear(16, 4)]
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    with mlflow.start_run(run_name=f"lr {lr}"):
        mlflow.log_params({"optimizer": optimizer, **optimizer.defaults})
        for epoch in range(6):
            for rows in torch.arange(800).split(32):
                optimizer.zero_grad()
                loss = torch.nn.functional.cross_entropy(model(x[rows]), y[rows])
                loss.backward()
                optimizer.step()
            accuracy = (model(x[800:]).argmax(1) == y[800:]).float().mean()
            mlflow.log_metrics({"train_loss": loss.item(), "val_accuracy": accuracy.item()}, step=epoch)
            if epoch == 3 and trouble == "raises":
                raise RuntimeError("out of memory")
            if epoch == 3 and trouble == "is preempted":
                midway.set()
                time.sleep(600)
        mlflow.log_dict({"accuracy": accuracy.item()}, "results/final.json")
        figure = matplotlib.figure.Figure()
        figure.subplots().hist(model(x).argmax(1))
        mlflow.log_figure(figure, "predictions.svg")


mlflow.set_experiment("torch")
processes = multiprocessing.get_context("fork")
torch.optim.Adam([torch.zeros(1)])  # the first one imports much
for lr, trouble in [(0.0005, ""), (0.001, ""), (0.01, ""), (10, ""), (0.02, "raises"), (0.03, "is preempted")]:
    midway = processes.Event()
    job = processes.Process(target=train, args=(lr, trouble, midway))
    job.start()
    if trouble == "is preempted":
        midway.wait(300)
        job.terminate()
    job.join()

runs = mlflow.search_runs(filter_string="status = 'FINISHED'")
print(runs.loc[runs["metrics.val_accuracy"].idxmax(), "params.lr"])
