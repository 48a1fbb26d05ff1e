"""Solvers as a student would write them, each with switches for the usual mistakes."""

import math
import warnings

import cvxpy as cp
import numpy as np
from sklearn.svm import SVC

import svm_qp as sq


def blobs(n=60, d=2, apart=1.5, seed=0, share=0.5):
    """Two Gaussian classes labelled 0 and 1, away from the origin so that b is not 0."""
    rng = np.random.default_rng(seed)
    y = (np.arange(n) < share * n).astype(int)
    return rng.normal(size=(n, d)) + 1.0 + apart * y[:, None], y


def _solve(model, solver):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.solve(solver=solver)


def dual(problem, *, y=None, half=0.5, balance=True, floor=True, cap=True, solver="CLARABEL"):
    """α from the dual in plain CVXPY, noise and all."""
    y = problem.y if y is None else y
    Q = np.outer(y, y) * problem.kernel(problem.X, problem.X)
    alpha = cp.Variable(len(y))
    constraints = [alpha >= 0] * floor + [y @ alpha == 0] * balance
    if cap and not problem.hard:
        constraints.append(alpha <= problem.upper)
    objective = cp.Maximize(cp.sum(alpha) - half * cp.quad_form(alpha, cp.psd_wrap(Q)))
    _solve(cp.Problem(objective, constraints), solver)
    return alpha.value


def primal(problem, *, y=None, half=0.5, intercept="free", solver="CLARABEL"):
    """α, w and b from the primal in plain CVXPY."""
    y = problem.y if y is None else y
    w, b, xi = cp.Variable(problem.X.shape[1]), cp.Variable(), cp.Variable(len(y))
    cost = half * cp.sum_squares(w) + (half * cp.square(b) if intercept == "penalised" else 0)
    constraints = [
        cp.multiply(y, problem.X @ w + b) >= 1 - xi,
        xi == 0 if problem.hard else xi >= 0,
    ]
    if not problem.hard:
        cost += problem.upper @ xi
    _solve(cp.Problem(cp.Minimize(cost), constraints + [b == 0] * (intercept == "none")), solver)
    return {"alpha": constraints[0].dual_value, "w": w.value, "b": b.value}


def own_b(problem, alpha):
    """y − w·x for each row."""
    return problem.y - problem.kernel(problem.X, problem.X) @ (alpha * problem.y)


def libsvm(problem, **options):
    """α, b and, if there is one, w from scikit-learn."""
    kernel = {"kernel": "linear"}
    if isinstance(problem.kernel, sq.RBF):
        kernel = {"kernel": "rbf", "gamma": problem.kernel.gamma}
    elif isinstance(problem.kernel, sq.Polynomial):
        kernel = {"kernel": "poly", **vars(problem.kernel)}
    model = SVC(C=1e9 if problem.hard else problem.C, **kernel | options)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.fit(problem.X.copy(), problem.y.copy(), sample_weight=problem.weights.copy())
    alpha = np.zeros(len(problem.y))
    alpha[model.support_] = abs(model.dual_coef_[0])
    return {"alpha": alpha, "b": model.intercept_} | ({"w": model.coef_} if problem.linear else {})


def simplified_smo(problem, *, y=None, cap=True, sweeps=20):
    """The random-partner SMO of many lecture notes."""
    y, K = problem.y if y is None else y, problem.kernel(problem.X, problem.X)
    C, rng = problem.C if cap else math.inf, np.random.default_rng(0)
    alpha = np.zeros(len(y))
    for i in list(range(len(y))) * sweeps:
        j = (i + rng.integers(1, len(y))) % len(y)
        Ei, Ej = K[[i, j]] @ (alpha * y) - y[[i, j]]
        if y[i] != y[j]:
            L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
        else:
            L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
        new = np.clip(alpha[j] + y[j] * (Ei - Ej) / (K[i, i] + K[j, j] - 2 * K[i, j]), L, H)
        alpha[i], alpha[j] = alpha[i] + y[i] * y[j] * (alpha[j] - new), new
    return alpha
