"""Reads a JSON list of fused problems, and writes the minimiser that Clarabel finds for each."""

import json
import sys
import warnings

import cvxpy as cp
import numpy as np


def minimiser(p):
    labels, edges = np.array(p["Labels"]), np.array(p["Edges"])
    rows = np.array(p["Values"]).reshape(len(labels), -1)
    x = cp.Variable(rows.shape[1])
    z = rows @ x
    if p["Model"] == "linear":
        loss = cp.sum_squares(z - labels) / 2
    else:
        loss = cp.sum(cp.logistic(z) if p["Model"] == "logistic" else cp.exp(z)) - labels @ z
    objective = loss / len(labels) + p["Fused"] * cp.norm1(x[edges[:, 0]] - x[edges[:, 1]])
    if p["L1"]:
        objective += p["L1"] * cp.norm1(x)
    if p["L2"]:
        objective += p["L2"] / 2 * cp.sum_squares(x)
    cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL, tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12)
    return x.value.tolist()


warnings.simplefilter("ignore")  # it seldom reaches all those digits
json.dump([minimiser(p) for p in json.load(sys.stdin)], sys.stdout)
