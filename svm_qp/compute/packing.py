"""Lay points out for the compiled tiles, and run the tiles over many rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from svm_qp.arrays import Array, Matrix, is_sparse
from svm_qp.compute import tiles
from svm_qp.compute.threads import over_rows
from svm_qp.kernels import RBF, Kernel, Polynomial, Sigmoid

# ‖x‖² + ‖z‖² − 2x·z is off by about eps·‖x‖², which exp() multiplies by γ. Past this value of
# γ‖x‖², dense points are subtracted first.
FAR = 500.0


def pack(X: Matrix, squares: Array, real: Any) -> tiles.Points:
    squares = squares.astype(real)
    if is_sparse(X):
        parts = X.data.astype(real), X.indices.astype(np.uint32), X.indptr.astype(np.int64)
        return tiles.Points(np.empty((0, X.shape[1]), real), *parts, squares)
    empty = np.empty(0, real), np.empty(0, np.uint32), np.empty(0, np.int64)
    return tiles.Points(np.require(X, real, ["C", "W"]), *empty, squares)


def recipe(kernel: Kernel, X: Matrix, largest_square: float) -> tuple[int, float, float, int]:
    """The kernel as the tiles take it: kind, gamma, coef0, degree."""
    match kernel:
        case RBF(gamma):
            subtract = not is_sparse(X) and (X.shape[1] <= 2 or gamma * largest_square > FAR)
            return tiles.EXP_OF_DISTANCE if subtract else tiles.EXP_OF_PRODUCT, gamma, 0.0, 0
        case Polynomial(degree, gamma, coef0):
            return tiles.POWER, gamma, coef0, degree
        case Sigmoid(gamma, coef0):
            return tiles.TANH, gamma, coef0, 0
    return tiles.POWER, 1.0, 0.0, 1


def run(
    kernel: Any, X: tiles.Points, rows: Array, Z: tiles.Points, cols: Array, beta: Array | None
) -> Array:
    """K[rows, cols] @ beta, for a beta with a column per function; or K[rows, cols] itself."""
    real = X.squares.dtype
    if beta is None:
        weights, out = np.empty((0, 1), real), np.empty((len(rows), len(cols)), real)
    else:
        weights, out = np.array(beta, real, order="C"), np.zeros((len(rows), beta.shape[1]), real)
    if len(cols):
        features = 3 * len(Z.values) / len(Z.squares) if len(Z.starts) else Z.table.shape[1]
        cost = len(cols) * (features + 16 + weights.shape[1]) * real.itemsize / 4

        def task(part: slice) -> None:
            tiles.sweep(kernel, X, rows[part], Z, cols, weights, out[part])

        over_rows(task, len(rows), cost, tiles.WIDTH)
    return out
