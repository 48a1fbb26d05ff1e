"""Keep the rows of a kernel that costs more to compute than to read back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from svm_qp.arrays import Array
from svm_qp.compute.stored import combine, gather

if TYPE_CHECKING:
    from svm_qp.gram import Gram

MEMORY = 2**30  # bytes; only the rows that get used are ever touched


class RowCache:
    """A Gram's `block` and `times` in float64, for the length of one solve.

    A row is kept from the first time that its multiplier moves, until the memory is full.
    """

    def __init__(self, gram: Gram) -> None:
        self._gram, self._used = gram, 0
        self._lines = np.empty((min(gram.n, MEMORY // (8 * gram.n)), gram.n))
        self._line_of = np.full(gram.n, -1)

    def block(self, rows: Array, cols: Array, single: bool = False) -> Array:
        lines = self._line_of[rows]
        absent = lines < 0
        if absent.all():
            return self._gram.block(rows, cols)
        K = gather(self._lines, np.maximum(lines, 0), cols)
        if absent.any():
            K[absent] = self._gram.block(rows[absent], cols)
        return K

    def times(self, rows: Array, cols: Array, beta: Array, single: bool = False) -> Array:
        new = cols[self._line_of[cols] < 0][: len(self._lines) - self._used]
        if len(new):
            space = self._lines[self._used : self._used + len(new)]
            K = self._gram.block(new, np.arange(self._gram.n), out=space)
            if K is not space:
                space[:] = K
            self._line_of[new] = self._used + np.arange(len(new))
            self._used += len(new)
        lines = self._line_of[cols]
        kept = lines >= 0
        total = combine(self._lines, lines[kept], beta[kept])[rows]  # K is symmetric
        return total if kept.all() else total + self._gram.times(rows, cols[~kept], beta[~kept])
