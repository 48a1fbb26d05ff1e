"""The three ways to read a file."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from svm_qp.datasets.encoding import encode, match
from svm_qp.datasets.files import Source, open_table
from svm_qp.datasets.learning import Choice, learn_schema
from svm_qp.datasets.messages import option
from svm_qp.datasets.results import Dataset, DataWarning, Matrix, Rows
from svm_qp.datasets.schema import Schema
from svm_qp.datasets.sparse import encode_sparse, learn_sparse_schema
from svm_qp.datasets.table import Format, Selector, Selectors, SparseTable, Table
from svm_qp.errors import DataError


def read(
    path: Source, label: Selector | None = None, **options: Any
) -> tuple[Matrix, NDArray[Any]]:
    """Read a CSV, TSV, space-separated, xlsx, MATLAB or LIBSVM file as `X, y`.

    `label` is a column's name or its Python index (0 is the first, −1 the last and the default).
    The options, such as `features=["age", "salary"]`, are those of `read_dataset`. If rows were
    left out or columns encoded or ignored, one `DataWarning` says so.
    """
    data = read_dataset(path, label, **options)
    if data.remarks:
        warnings.warn("\n  ".join([f"{path}:", *data.remarks]), DataWarning, stacklevel=2)
    return data.X, data.y


def read_dataset(
    path: Source,
    label: Selector | None = None,
    *,
    features: Selectors = None,
    ignore: Selectors = None,
    categorical: Selectors = None,
    n_features: int | None = None,
    test: Source | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: Selector | None = None,
) -> Dataset:
    """Read a training file, or a built-in set by name, with an account of what was done.

    A column is chosen by name, by Python index (an int), or by position from 1 as on the command
    line (a string of digits). Several are a list, or one string with commas.

    label:        the column of classes; the last by default
    features:     the columns to use; by default all others, except row indices and identifiers
    ignore:       columns to leave out
    categorical:  columns whose values are categories, exactly as written
    n_features:   a LIBSVM file's width, if it is more than its highest index
    test:         a labelled file to read in the same way, into `.test`
    encoding, header, decimal, sheet: how the files are written; found out by default
    """
    form = Format(encoding, header, decimal, sheet, label)
    choice = Choice(label, features, ignore, categorical, n_features)
    with _naming(path):
        table = open_table(path, form)
    held_out, ignored = table.test, dict[str, str]()
    if isinstance(table, SparseTable):
        if test is not None:  # first, because its width counts
            with _naming(test):
                held_out = open_table(test, form)
        with _naming(path):
            schema = learn_sparse_schema(table, choice, held_out)
            rows = encode_sparse(table, schema, labelled=True, drop_unseen=False)
    else:
        with _naming(path):
            if n_features is not None:
                raise DataError(f"{option('n_features')} is for LIBSVM files, and this is a table.")
            schema, ignored = learn_schema(table, choice)
            positions = [column.position for column in schema.columns]
            rows = encode(table, schema, positions, schema.label.position)
        if test is not None:
            with _naming(test):
                held_out = open_table(test, replace(form, schema=schema))
    with _naming(path):
        _require_rows(rows)
    with _naming(test or path):
        tested = None if held_out is None else _require_rows(_encode(held_out, schema, True, False))
    return Dataset(**vars(rows), schema=schema, ignored=ignored, test=tested)


def read_rows(
    path: Source,
    schema: Schema,
    *,
    labelled: bool = False,
    drop_unseen: bool = False,
    encoding: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: Selector | None = None,
) -> Rows:
    """Read a file as the features of a model that was trained with `schema`.

    Columns are matched by name, or by position where a header is lacking. With `labelled` the
    file must have the label column; otherwise it may, and the column is not looked at.

    A LIBSVM row with a feature that training never had cannot be used, because dropping that
    feature would change its distance to every support vector. `drop_unseen` drops it all the
    same, which is exact for kernels of x·z: linear, polynomial and sigmoid.
    """
    with _naming(path):
        table = open_table(path, Format(encoding, header, decimal, sheet, schema=schema))
        return _encode(table, schema, labelled, drop_unseen)


def _encode(table: Table | SparseTable, schema: Schema, labelled: bool, drop_unseen: bool) -> Rows:
    if isinstance(table, SparseTable):
        return encode_sparse(table, schema, labelled, drop_unseen)
    return encode(table, schema, *match(table, schema, labelled))


def _require_rows(rows: Rows) -> Rows:
    if not rows.X.shape[0]:
        raise DataError(f"No row can be used. {rows.remarks[-1]}")
    if not rows.X.shape[1]:
        raise DataError("The file has labels but no features.")
    return rows


@contextmanager
def _naming(path: Source) -> Iterator[None]:
    """Start each error with the file's name, since a command may read several."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
