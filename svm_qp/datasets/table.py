"""A file's cells before any is interpreted, and the choice of its columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from svm_qp.datasets.cells import clean, name_key
from svm_qp.datasets.messages import option, quote, quotes
from svm_qp.datasets.schema import Schema
from svm_qp.errors import DataError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Selector = str | int
Selectors = Selector | Iterable[Selector] | None


@dataclass(frozen=True)
class Format:
    """What the user, or a model's schema, says about how a file is written."""

    encoding: str | None = None
    header: bool | None = None
    decimal: str | None = None
    sheet: Selector | None = None
    label: Selector | None = None
    schema: Schema | None = None


@dataclass
class Table:
    """Columns of equal length, each either float64 (NaN is missing) or text."""

    names: list[str]  # empty where the file gives none
    columns: list[NDArray[Any]]
    lines: NDArray[np.int64]
    header: bool = False
    decimal: str | None = "."
    line_word: str = "line"
    faults: dict[int, str] = field(default_factory=dict)  # rows that are cut short
    remarks: list[str] = field(default_factory=list)
    test: Table | SparseTable | None = None

    def __post_init__(self) -> None:
        self.unnamed = {j for j, name in enumerate(self.names) if not name}
        seen: Counter[str] = Counter()  # a repeated name becomes "name (2)"
        for j, name in enumerate(self.names):
            name = name or (f"column {j + 1}" if self.header else f"x{j + 1}")
            seen[name] += 1
            self.names[j] = name if seen[name] == 1 else f"{name} ({seen[name]})"

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.names)

    def where(self, row: int, j: int) -> str:
        name = "" if j in self.unnamed else f" ({quote(self.names[j])})"
        return f"{self.line_word} {self.lines[row]}, column {j + 1}{name}"


@dataclass
class SparseTable:
    """Numbered features: column j of X is feature j. `labels` is a table of one column."""

    X: csr_array
    labels: Table
    remarks: list[str] = field(default_factory=list)
    test: Table | SparseTable | None = None


class Finder:
    """Finds columns, or sheets, by name or position."""

    def __init__(self, names: Sequence[str], noun: str = "column") -> None:
        self.names, self.noun = names, noun
        self.exact = {name: j for j, name in enumerate(names)}
        self.loose: dict[str, list[int]] = {}
        for j, name in enumerate(names):
            self.loose.setdefault(name_key(name), []).append(j)

    def by_name(self, name: str) -> int | None:
        similar = self.loose.get(name_key(name), [])
        return self.exact.get(clean(name), similar[0] if len(similar) == 1 else None)

    def one(self, selector: Selector) -> int:
        """An int is a Python index. A str is a name or, failing that, a position from 1."""
        n, noun = len(self.names), self.noun
        if isinstance(selector, Integral) and not isinstance(selector, bool):
            if not -n <= selector < n:
                raise DataError(f"There is no {noun} {selector}: an int counts from 0 to {n - 1}.")
            return int(selector) % n
        if not isinstance(selector, str):
            raise DataError(f"A {noun} is chosen by name or position, not by {selector!r}.")
        if selector.strip().removeprefix("-").isdecimal() and selector not in self.exact:
            position = int(selector)
            if not 1 <= abs(position) <= n:
                raise DataError(f"There is no {noun} {position}: positions count from 1 to {n}.")
            return position - 1 if position > 0 else n + position
        j = self.by_name(selector)
        if j is None:
            raise DataError(
                f"There is no {noun} {quote(selector)}. Give a position, or one of the names "
                f"{quotes(self.names)}."
            )
        return j

    def many(self, selectors: Selectors) -> list[int]:
        whole = isinstance(selectors, str) and selectors in self.exact  # a name with a comma
        return list(dict.fromkeys(map(self.one, split([selectors] if whole else selectors))))


def split(selectors: Any) -> list[Selector]:
    """A list from None, one selector, several, or a string such as `a,b`."""
    if isinstance(selectors, str):
        return [part.strip() for part in selectors.split(",") if part.strip()]
    if selectors is None:
        return []
    return list(selectors) if isinstance(selectors, Iterable) else [selectors]


def header_hint(table: Table, row: int) -> str:
    """A remedy for a misfit that may be the column's name."""
    if table.header or row > 0 or table.line_word == "entry":
        return ""
    return f" If that {table.line_word} names the columns, say so with {option('header')}."
