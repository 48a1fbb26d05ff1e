"""What a whole column holds: numbers, categories or labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_qp.datasets.cells import (
    MISSING,
    clean,
    fold,
    is_ambiguous,
    is_measurement,
    is_number,
    number,
    unit,
)
from svm_qp.datasets.messages import option, quote
from svm_qp.datasets.schema import Label
from svm_qp.datasets.table import Table, header_hint
from svm_qp.errors import DataError

Mask = NDArray[np.bool_]


class Cells:
    """Column j of a table. Text is judged once for each distinct value, not once a row."""

    def __init__(self, table: Table, j: int) -> None:
        self.table, self.j, self.name = table, j, table.names[j]
        self.values = table.columns[j]
        self.parsed = self.values.dtype != object

    @cached_property
    def _coded(self) -> tuple[list[str], NDArray[np.intp]]:
        """The distinct texts, and which of them each row holds."""
        if self.parsed:
            distinct, codes = np.unique(self.values, return_inverse=True)
            return [str(plain(value)) for value in distinct.tolist()], codes
        index: dict[str, int] = {}
        code = {raw: index.setdefault(clean(raw), len(index)) for raw in dict.fromkeys(self.values)}
        return list(index), np.array([code[raw] for raw in self.values], dtype=np.intp)

    def text(self, row: int) -> str:
        texts, codes = self._coded
        return texts[codes[row]]

    def spread(self, by_text: dict[str, Any], default: Any) -> NDArray[Any]:
        """Each row's entry in `by_text`."""
        texts, codes = self._coded
        return np.array([by_text.get(text, default) for text in texts])[codes]

    @cached_property
    def missing(self) -> Mask:
        if self.parsed:
            return np.isnan(self.values)
        return self.spread(dict.fromkeys(MISSING, True), False)

    def counts(self, rows: Mask) -> Counter[str]:
        texts, codes = self._coded
        counts = np.bincount(codes[rows & ~self.missing], minlength=len(texts))
        return Counter({text: n for text, n in zip(texts, counts.tolist(), strict=True) if n})

    def holds_numbers(self, rows: Mask) -> bool:
        """Whether half the cells, or most of the distinct values, are numbers."""
        if self.parsed:
            return True
        counts = self.counts(rows)
        many = len(counts) > 12  # 2GB and 4GB may be categories, but not dozens of lengths
        numeric = [
            n for text, n in counts.items() if is_number(text) or (many and is_measurement(text))
        ]
        return 2 * sum(numeric) >= counts.total() or 2 * len(numeric) > len(counts)

    def numbers(self, rows: Mask, remedy: str = "") -> NDArray[np.float64]:
        """The values of the given rows. A cell that is not a finite number is an error."""
        values = self.values if self.parsed else self._parse(rows, remedy)
        for row in np.flatnonzero(np.isinf(values) & rows)[:1]:
            raise self._misfit(row, "is not a finite number.")
        return values[rows]

    def _parse(self, rows: Mask, remedy: str) -> NDArray[np.float64]:
        counts, decimal = self.counts(rows), self.table.decimal
        values = {text: number(text, decimal or ".") for text in counts}
        units: Counter[str] = Counter()
        for text, n in counts.items():
            units[unit(text)] += n
        usual_unit = max(units, key=units.__getitem__, default="")
        fractions = any(value % 1 for value in values.values() if value is not None)
        set_mark = f"Correct it, or name the decimal mark with {option('decimal')}."
        for text, value in values.items():
            if value is None and is_number(text):
                problem = f"does not use the decimal mark {decimal or '.'!r}. {set_mark}"
            elif value is None:
                problem = f"is not a number. Correct it, or leave it empty.{remedy}"
            elif unit(text) != usual_unit and value != 0:
                problem = "is not in the same unit as the rest of its column."
            elif decimal is None and is_ambiguous(text):
                problem = f"may hold a decimal mark or a thousands separator. {set_mark}"
            elif fractions and not value % 1 and str(decimal) not in text and is_ambiguous(text):
                problem = f"would be {value:.0f}, in a column of fractions. {set_mark}"
            else:
                continue
            raise self._misfit(np.argmax(self.spread({text: True}, False) & rows), problem)
        return self.spread(values, np.nan)

    def _misfit(self, row: Any, problem: str) -> DataError:
        where, hint = self.table.where(row, self.j), header_hint(self.table, row)
        return DataError(f"In {where}, {quote(self.text(row))} {problem}{hint}")

    def categories(self, rows: Mask, exact: bool, remarks: list[str]) -> tuple[str, ...]:
        """The distinct values. Unless `exact`, a value's spellings merge into the commonest."""
        usual: dict[str, str] = {}
        merged = []
        for text, _ in self.counts(rows).most_common():
            if usual.setdefault(text if exact else fold(text), text) != text:
                merged.append(text)
        if merged:
            more = f", and likewise {len(merged) - 1} more" if len(merged) > 1 else ""
            remarks.append(
                f"In {quote(self.name)}, {quote(merged[0])} is read as "
                f"{quote(usual[fold(merged[0])])}{more}. To keep spellings apart, name the column "
                f"in {option('categorical')}."
            )
        return tuple(sorted(usual.values(), key=_natural))

    def codes(self, categories: Sequence[str]) -> NDArray[np.intp]:
        """Each row's place among the categories, or −1."""
        exact = {text: k for k, text in enumerate(categories)}
        loose: dict[str, int] = {}
        for text, k in exact.items():
            loose[fold(text)] = -1 if fold(text) in loose else k
        texts = (text for text in self._coded[0] if text not in MISSING)
        return self.spread({text: exact.get(text, loose.get(fold(text), -1)) for text in texts}, -1)


def plain(value: float) -> Label:
    """1.0 as 1, so that labels print as they were meant."""
    return int(value) if value.is_integer() and abs(value) < 2**63 else value


def _natural(text: str) -> tuple[bool, float, str, str]:
    value = number(text, ".")
    return value is None, value or 0.0, text.casefold(), text
