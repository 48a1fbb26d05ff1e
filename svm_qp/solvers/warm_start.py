"""Start from the solution of a neighbouring problem."""

from __future__ import annotations

import numpy as np

from svm_qp.errors import DataError
from svm_qp.problem import Problem
from svm_qp.solution import Solution
from svm_qp.solvers.iterate import Iterate


def warm_start(problem: Problem, start: Solution) -> Iterate:
    """A feasible iterate near `start`, whose problem may differ in C, weights, kernel or points."""
    if not isinstance(start, Solution) or not np.array_equal(start.problem.y, problem.y):
        raise DataError("start must be a Solution of a problem with the same labels, row by row.")
    old, C = start.problem, problem.upper
    alpha = np.clip(start.alpha, 0.0, C)
    at_bound = (start.alpha == old.upper) & (start.alpha > 0)
    if at_bound.any() and not problem.hard:
        # Rows at the bound tend to stay there, and scaling all alike keeps Σαy = 0.
        alpha = np.where(at_bound, C, np.clip(start.alpha * (problem.C / old.C), 0.0, C))
    surplus = float(alpha @ problem.y)
    if abs(surplus) > 1e-14 * alpha.sum():
        # Take it from the heavier class, smallest multipliers first.
        rows = np.flatnonzero(problem.y * surplus > 0)
        rows = rows[np.argsort(alpha[rows], kind="stable")]
        alpha[rows] = np.clip(np.cumsum(alpha[rows]) - abs(surplus), 0.0, alpha[rows])
    return Iterate(problem, alpha)
