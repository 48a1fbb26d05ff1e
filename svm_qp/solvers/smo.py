"""SMO at scale: the working-set loop, with the compiled pair loop solving each block."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from svm_qp.arrays import Array
from svm_qp.solvers.compiled_loop import pair_loop
from svm_qp.solvers.events import Move
from svm_qp.solvers.iterate import Iterate
from svm_qp.solvers.refinement import exact_move
from svm_qp.solvers.working_set import with_violators, working_set

BLOCK, LARGEST_BLOCK = 384, 3072
SHARE = 0.1  # a block is solved until its violation is this share of what it was
SINGLE_EPS = float(np.finfo(np.float32).eps)


def search(it: Iterate, tol: float, attempt: int) -> Iterator[Move]:
    # float32 steers the first attempt. `converge` then checks it in float64.
    if attempt == 0 and len(it.active) > BLOCK and it.gram.single_ok:
        noise = SINGLE_EPS * float(it.problem.upper.max()) * float(it.gram.size.max()) ** 2
        if noise < 1e-3:
            it.single, tol = True, max(0.9 * tol, 30 * noise)
    for round_, move in enumerate(working_set(it, _choose, _improve, tol)):
        yield move
        if round_ % 4 == 3 and len(it.active) > BLOCK:
            _shrink(it)


def _choose(it: Iterate, last: Array, stalls: int) -> Array:
    size = min(BLOCK << stalls, LARGEST_BLOCK)
    if len(it.active) <= size:
        return it.active
    # Rows that are still free after the last block stay, or the blocks would undo each other.
    keep = it.free(last)
    keep = (
        keep[np.linspace(0, len(keep) - 1, size // 2, dtype=int)] if len(keep) > size // 2 else keep
    )
    return with_violators(it, keep, size - len(keep))


def _improve(it: Iterate, rows: Array, tol: float, stalls: int) -> None:
    whole, m = len(rows) == len(it.active), len(rows)
    K, beta = it.gram.block(rows, rows, it.single), it.beta[rows]
    # Give pair steps about the time that an exact move would take.
    rank = min(m, it.gram.d) if it.gram.linear else m
    budget = min(20 * m + m * rank // 4, 10**9 // m)
    y, C = it.y[rows], it.problem.upper[rows]
    steps, reached = pair_loop(K, it.E[rows], beta, y, C, 0.9 * tol, 0 if whole else SHARE, budget)
    it.steps += steps
    it.move(rows, beta)
    if not reached or (stalls and whole):
        it.move(rows, *exact_move(it, rows, tol))


def _shrink(it: Iterate) -> None:
    """Set aside the rows that are in no violating pair. `Iterate.refresh` brings them back."""
    rising, falling = it.sides(it.active)
    low, high = rising.min(), falling.max()
    if low < high:
        room = 0.1 * (high - low) + 0.01
        it.active = it.active[(rising < high + room) | (falling > low - room)]
