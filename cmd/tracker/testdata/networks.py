"""Trains networks in tracker and in PyTorch, and prints as JSON how far apart they come out.

Run it in an empty folder, with tracker on PATH.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

STEPS, BATCH, L2, BETA = 300, 7, 1e-3, 0.8
ETAS = {"sgdm": 0.02, "adamw": 0.005}
FEATURES, HIDDEN, CLASSES = 6, [7, 5], 4
ACTIVATIONS = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}
# The models differ in scale and intercept, and two of them read sparse files.
PROBLEMS = {
    "linear": 'scale = "columns"\nintercept = true',
    "huber": "intercept = true",
    "logistic": 'scale = "rows"',
    "poisson": "intercept = true",
    "softmax": "",
}


def tracker(*args: str) -> str:
    return subprocess.run(["tracker", *args], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def query(sql: str) -> Any:
    return json.loads(tracker("sql", sql, "--format", "json"))


def write_data(model: str, name: str, rows: int, random: np.random.Generator) -> None:
    """Writes a LIBSVM file. Only the test file uses feature 3."""
    a = random.standard_normal((rows, FEATURES))
    if model in ("logistic", "softmax"):
        a *= random.random(a.shape) < 0.2
    if name == "train":
        a[:, 2] = 0
    z = np.sin(2 * a).sum(1) + 0.3 * random.standard_normal(rows)
    labels = {
        "linear": 50 + z,
        "huber": 3 * z,
        "logistic": (z > 0).astype(int),
        "poisson": random.poisson(np.exp(z / 3 + 1)),
        "softmax": np.digitize(z, [-0.5, 0, 0.5]),
    }[model]
    lines = [
        " ".join([str(label), *(f"{j + 1}:{value}" for j, value in enumerate(row) if value)])
        for label, row in zip(labels, a, strict=True)
    ]
    Path(f"{model}.{name}").write_text("\n".join(lines) + "\n", encoding="utf-8")


def new_network(model: str, activation: str) -> torch.nn.Sequential:
    widths = [FEATURES, *HIDDEN, CLASSES if model == "softmax" else 1]
    layers: list[torch.nn.Module] = []
    for inputs, outputs in zip(widths, widths[1:], strict=False):
        layers += [torch.nn.Linear(inputs, outputs), ACTIVATIONS[activation]()]
    return torch.nn.Sequential(*layers[:-1])


def arrays(network: torch.nn.Sequential) -> dict[str, torch.Tensor]:
    names = [f"{kind}{layer + 1}" for layer in range(len(HIDDEN) + 1) for kind in "Wb"]
    return dict(zip(names, network.parameters(), strict=True))


def loaded(model: str, activation: str, path: str) -> torch.nn.Sequential:
    network, file = new_network(model, activation).double(), np.load(path)
    assert set(file) - {"classes"} == set(arrays(network))
    for name, weights in arrays(network).items():
        assert file[name].shape == weights.shape
        weights.data = torch.tensor(file[name], dtype=torch.float64)
    return network


def loss(model: str, z: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    if model == "softmax":
        return functional.cross_entropy(z, labels.long())
    if model == "logistic":
        return functional.binary_cross_entropy_with_logits(z[:, 0], labels)
    if model == "poisson":
        return functional.poisson_nll_loss(z[:, 0], labels)
    if model == "huber":
        return functional.huber_loss(z[:, 0], labels)
    return functional.mse_loss(z[:, 0], labels) / 2


def error(model: str, z: torch.Tensor, labels: torch.Tensor) -> float:
    if model in ("softmax", "logistic"):
        predicted = z.argmax(1) if model == "softmax" else (z[:, 0] > 0).long()
        return float((predicted != labels).double().mean())
    return float(functional.mse_loss(z[:, 0].exp() if model == "poisson" else z[:, 0], labels))


def penalty(network: torch.nn.Sequential, baseline: torch.Tensor) -> torch.Tensor:
    *others, biases = network.parameters()
    return L2 / 2 * torch.cat([weights.flatten() for weights in [*others, biases - baseline]]).square().sum()


def sharpness(network: torch.nn.Sequential, objective: torch.Tensor) -> float:
    """Returns the largest eigenvalue of the whole Hessian."""

    def gradient(of: torch.Tensor) -> torch.Tensor:
        parts = torch.autograd.grad(of, list(network.parameters()), create_graph=True, materialize_grads=True)
        return torch.cat([part.flatten() for part in parts])

    hessian = torch.stack([gradient(entry).detach() for entry in gradient(objective)])
    return float(torch.linalg.eigvalsh(hessian)[-1])


def train(model: str, method: str, network: torch.nn.Sequential, data: dict[str, torch.Tensor]) -> Iterator[float]:
    """Yields each step's batch loss."""
    *others, biases = network.parameters()
    optimiser: torch.optim.Optimizer = torch.optim.SGD(network.parameters(), lr=ETAS[method], momentum=BETA)
    if method == "adamw":
        optimiser = torch.optim.AdamW(network.parameters(), lr=ETAS[method], betas=(BETA, 0.999))
    for step in range(STEPS):
        rows = torch.arange(step * BATCH, (step + 1) * BATCH) % len(data["y"])
        batch_loss = loss(model, network(data["X"][rows]), data["y"][rows])
        optimiser.zero_grad()
        torch.autograd.backward(batch_loss + penalty(network, data["baseline"]))
        biases.data -= data["baseline"]  # which AdamW's decay must spare
        optimiser.step()
        biases.data += data["baseline"]
        yield float(batch_loss.detach())


def apart(ours: Any, theirs: Any) -> float:
    assert np.shape(ours) == np.shape(theirs)
    return float(np.max(np.abs(np.subtract(ours, theirs)) / np.maximum(np.abs(theirs), 1)))


def compare(run: dict[str, Any]) -> dict[str, float]:
    name = run["problem"]
    model, activation = name.split("-")
    tracker("export", "data.npz", "--problem", name, "--force")
    file = np.load("data.npz")
    data = {key: torch.tensor(file[key]) for key in ("X", "y", "X_test", "y_test", "baseline")}
    iterates = query(f"SELECT * FROM iterates WHERE run_id = {run['id']} ORDER BY iteration")
    losses = list(train(model, run["method"], loaded(model, activation, f"{name}.npz"), data))

    tracker("replay", str(run["id"]), "--weights", "last.npz", "--force")
    last = loaded(model, activation, "last.npz")
    objective = loss(model, last(data["X"]), data["y"]) + penalty(last, data["baseline"])
    outputs = last(data["X_test"]).detach()
    return {
        "losses": apart([iterate["batch_loss"] for iterate in iterates[1:]], losses),
        "objective": apart(run["final_objective"], float(objective.detach())),
        "test_loss": apart(run["final_test_loss"], float(loss(model, outputs, data["y_test"]))),
        "test_error": apart(run["final_test_error"], error(model, outputs, data["y_test"])),
        "sharpness": apart(iterates[-1]["sharpness"], sharpness(last, objective)),
    }


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    random = np.random.default_rng(0)
    grid = f'iterations = {STEPS}\nevaluate_every = 100\nsampling = "cyclic"\nmetrics = ["sharpness"]\n'
    for model, keys in PROBLEMS.items():
        write_data(model, "train", 150, random)
        write_data(model, "test", 200, random)
        for activation in ACTIVATIONS:
            name = f"{model}-{activation}"
            start = {key: value.detach().numpy() for key, value in arrays(new_network(model, activation)).items()}
            start["b3"] += 50 * (model == "linear")
            np.savez(name, allow_pickle=False, **start)  # in float32
            grid += f'[[problem]]\nname = "{name}"\nmodel = "{model}"\ndata = "{model}.train"\ntest = "{model}.test"\n'
            grid += f'hidden = {HIDDEN}\nactivation = "{activation}"\nstart = "{name}.npz"\nl2 = {L2}\n{keys}\n'
    for method, eta in ETAS.items():
        grid += f'[[sweep]]\nmethods = "{method}"\neta = {eta}\nbeta = {BETA}\nbatch = {BATCH}\n'
    Path("grid.toml").write_text(grid, encoding="utf-8")
    tracker("run", "grid.toml")
    print(json.dumps({f"{run['method']} on {run['problem']}": compare(run) for run in query("SELECT * FROM runs")}))


if __name__ == "__main__":
    main()
