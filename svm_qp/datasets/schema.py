"""How a file's columns became a matrix: what a model must remember to read another file."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from svm_qp.datasets.messages import brief
from svm_qp.errors import DataError

Label = str | int | float


@dataclass(frozen=True)
class Column:
    """A file's column. `position` counts from 0; `categories` is None for a number column."""

    name: str
    position: int
    categories: tuple[str, ...] | None = None

    @property
    def feature_names(self) -> tuple[str, ...]:
        if self.categories is None:
            return (self.name,)
        return tuple(f"{self.name}={category}" for category in self.categories)

    def __str__(self) -> str:
        if self.categories is None:
            return f"{self.name}: number"
        return f"{self.name}: one-hot ({brief(self.categories)})"


@dataclass(frozen=True)
class Schema:
    """The columns that a model was trained on, in the order of its features.

    `width` counts the file's columns, used or not, and `header` says whether it named them.
    A sparse file counts as its features followed by the label. It can have millions, so when all
    are used `columns` is empty and they are numbered from `first_index`.
    """

    columns: tuple[Column, ...]
    label: Column
    classes: tuple[Label, ...]
    width: int
    header: bool
    first_index: int = 1

    @property
    def n_features(self) -> int:
        return sum(len(column.feature_names) for column in self.columns) or self.width - 1

    @property
    def feature_names(self) -> tuple[str, ...]:
        """One name for each column of X: `age`, or `sex=female` for a one-hot column."""
        if not self.columns:
            return tuple(f"x{self.first_index + j}" for j in range(self.n_features))
        return tuple(name for column in self.columns for name in column.feature_names)

    def to_dict(self) -> dict[str, Any]:
        """Plain values for `json.dumps`. Model files store these keys: never rename one."""
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Any) -> Schema:
        """The inverse of `to_dict`. Anything else is a `DataError`."""
        try:
            schema = cls(
                columns=tuple(_column(column) for column in fields["columns"]),
                label=_column(fields["label"]),
                classes=tuple(_typed(label, str, int, float) for label in fields["classes"]),
                width=_typed(fields["width"], int),
                header=_typed(fields["header"], bool),
                first_index=_typed(fields["first_index"], int),
            )
            if not all(0 <= c.position < schema.width for c in (*schema.columns, schema.label)):
                raise ValueError("a column lies outside the table")
        except (KeyError, TypeError, ValueError) as error:
            raise DataError(f"The stored description of the columns is damaged: {error}") from None
        return schema


def _column(fields: Any) -> Column:
    categories = fields["categories"]
    if categories is not None:
        categories = tuple(_typed(text, str) for text in _typed(categories, list, tuple))
    return Column(_typed(fields["name"], str), _typed(fields["position"], int), categories)


def _typed(value: Any, *types: type) -> Any:
    if not isinstance(value, types):
        raise TypeError(f"expected {types[0].__name__}, found {type(value).__name__}")
    return value
