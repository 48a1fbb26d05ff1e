"""Two ways to carry CVXPY to real sizes: give it a block of rows at a time."""

from __future__ import annotations

from functools import partial

import numpy as np

from svm_qp.arrays import Array
from svm_qp.errors import DataError
from svm_qp.formulations import MAX_DUAL_ROWS
from svm_qp.solvers.convergence import Search
from svm_qp.solvers.cvxpy_driver import checked_solver, no_answer, raw_answers
from svm_qp.solvers.iterate import Iterate
from svm_qp.solvers.polish import correct, snap
from svm_qp.solvers.working_set import Choose, with_violators, working_set


def vapnik(size: int | None) -> Choose:
    """Chunking: keep every support vector, and add the `size` worst violators."""

    def choose(it: Iterate, last: Array, stalls: int) -> Array:
        support = np.flatnonzero(it.beta)
        if len(support) > MAX_DUAL_ROWS and not it.problem.linear:
            raise DataError(
                f"Chunking holds all support vectors in one model, and there are more than "
                f"{MAX_DUAL_ROWS:,}. Use method='decomposition' or 'smo'."
            )
        more = size or max(min(len(it.active) // 10, 200), len(support), 4)
        return with_violators(it, support, more << min(stalls, 4))

    return choose


def osuna(size: int | None) -> Choose:
    """Decomposition: `size` rows, of which up to half are free ones kept from the last block."""

    def choose(it: Iterate, last: Array, stalls: int) -> Array:
        # A small block crawls in mixed units, as a pair does. Only then does it grow.
        rows = (size or min(max(len(it.active) // 2, 4), 200)) << min(stalls, 4)
        keep = it.free(last)[: min(rows // 2, rows - 2)]
        block = with_violators(it, keep, rows - len(keep))
        return _topped_up(it, block, rows)

    return choose


def _topped_up(it: Iterate, block: Array, size: int) -> Array:
    """Fill the block with the rows that come closest to violating."""
    others = np.setdiff1d(it.active, block)
    distance = np.abs(it.E[others] - np.median(it.E[block]))
    return np.union1d(block, others[np.argsort(distance, kind="stable")[: size - len(block)]])


def _solve_block(solver: str, it: Iterate, rows: Array, tol: float, stalls: int) -> None:
    for raw in raw_answers(it, rows, "dual", solver):
        snap(it, rows, raw)
        correct(it, rows, tol)
        return
    raise no_answer(it.problem, rows, solver)


def block_search(method: str, size: int | None, solver: str | None) -> Search:
    if size is not None and (not isinstance(size, int | np.integer) or size < 2):
        raise DataError(f"size must be a whole number of rows, 2 or more, not {size!r}.")
    choose = (vapnik if method == "chunking" else osuna)(size)
    improve = partial(_solve_block, checked_solver(solver))
    return lambda it, tol, attempt: working_set(it, choose, improve, tol)
