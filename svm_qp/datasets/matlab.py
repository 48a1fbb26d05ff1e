"""MATLAB files: a matrix of points and a vector of labels, or one matrix that holds both."""

from __future__ import annotations

import io
import math
import re
from typing import Any

import numpy as np

from svm_qp.datasets import limits
from svm_qp.datasets.messages import brief, option
from svm_qp.datasets.table import Format, SparseTable, Table
from svm_qp.errors import DataError

_HELD_OUT = re.compile("test|val", re.IGNORECASE)
_LABEL = re.compile("y|.*label|class|target|gnd|species", re.IGNORECASE)


def read_matlab(data: bytes, form: Format) -> Table | SparseTable:
    variables = _variables(data)
    listing = brief([f"{name} ({'×'.join(map(str, v.shape))})" for name, v in variables.items()])
    # Xtest and Xval wait their turn, unless the file has nothing else.
    main = {name: v for name, v in variables.items() if not _HELD_OUT.search(name)}
    label = form.label if form.label in variables else None
    if label is not None and _HELD_OUT.search(str(label)):
        main = {name: v for name, v in variables.items() if name not in main}
    points, labels = _pair(main, label) or _pair(variables, label) or (None, None)
    if points is None:
        raise DataError(
            f"It is not clear which variables are the data; the file has {listing or 'none'}. "
            f"Save the points as X and the labels as y, or name the labels with {option('label')}."
        )
    table = _table(variables[points], labels, variables.get(labels or ""))
    rest = {name: v for name, v in variables.items() if name not in (points, labels)}
    if rest:
        used = f"{points} and {labels}" if labels else points
        table.remarks.append(f"Read {used}, of the variables {listing}.")
    for word in ("test", "val"):
        held_out = _pair({name: v for name, v in rest.items() if word in name.lower()}, None)
        if held_out and held_out[1] and form.schema is None:
            table.test = _table(rest[held_out[0]], labels, rest[held_out[1]])
            table.test.remarks.append(f"The test rows are {held_out[0]} and {held_out[1]}.")
            break
    return table


def _variables(data: bytes) -> dict[str, Any]:
    """The file's real matrices, and its vectors of numbers or words."""
    from scipy.io import loadmat, whosmat

    try:
        contents = whosmat(io.BytesIO(data))
        cells = sum(math.prod(shape) for _, shape, kind in contents if kind != "sparse")
        limits.check(cells, limits.CELLS, "The number of matrix entries")
        loaded = loadmat(io.BytesIO(data), spmatrix=False)
    except DataError:
        raise
    except NotImplementedError:
        raise DataError("MATLAB's -v7.3 format is not read. Save with -v7 instead.") from None
    except Exception as error:  # damage surfaces as any error of SciPy or zlib
        raise DataError(f"The MATLAB file is damaged or cut short. ({error})") from None
    variables = {}
    for name, _, kind in contents:
        value = loaded.get(name)
        if not hasattr(value, "dtype") or value.ndim > 2 or 0 in value.shape:
            continue
        if kind == "cell" and 1 in value.shape and all(cell.size <= 1 for cell in value.flat):
            value = np.array([str(cell.item()) if cell.size else "" for cell in value.flat])
        if value.dtype.kind == "U":
            variables[name] = value.astype(object).reshape(-1, 1)
        elif value.dtype.kind in "biuf":
            variables[name] = value
    return variables


def _pair(variables: dict[str, Any], label: Any) -> tuple[str, str | None] | None:
    """The names of the points and of their labels, if there is one clear choice."""
    numeric = [name for name, v in variables.items() if v.dtype != object and name != label]
    points = [name for name in numeric if name.lower() == "x"]
    points = points or [name for name in numeric if min(variables[name].shape) > 1]
    vectors = [name for name, v in variables.items() if min(v.shape) == 1 < max(v.shape)]
    vectors = [name for name in vectors if name not in points and label in (None, name)]
    vectors = [name for name in vectors if _LABEL.match(name)] or vectors
    pairs = [
        (X, y) for X in points for y in vectors if max(variables[y].shape) in variables[X].shape
    ]
    if len(pairs) == 1:
        return pairs[0]
    has_labels = label is not None or any(map(_LABEL.match, vectors))
    return (points[0], None) if len(points) == 1 and not pairs and not has_labels else None


def _table(X: Any, label: str | None, y: Any) -> Table | SparseTable:
    from scipy.sparse import csr_array, hstack, issparse

    remarks, labels = [], []
    if y is not None:
        y = (y.toarray() if issparse(y) else y).ravel()
        labels = [y if y.dtype == object else y.astype(float)]
        if len(y) != X.shape[0]:
            X = X.T
            remarks.append("The matrix has one point in each column, so it was transposed.")
    n, d = X.shape
    limits.check(d, limits.FEATURE_INDEX, "The number of features")
    limits.check(n, limits.CELLS, "The number of rows")
    rows = np.arange(1, n + 1)
    if issparse(X) or d > limits.COLUMNS:
        X = hstack([csr_array((n, 1)), csr_array(X, dtype=float)], format="csr")  # count from 1
        if np.isinf(X.data).any():
            raise DataError("The matrix holds an infinite value.")
        column = labels or [np.full(n, np.nan)]
        return SparseTable(X, Table([label or "y"], column, rows, True, line_word="entry"), remarks)
    names = [""] * d + ([label] if label else [])
    return Table(names, [*X.astype(float).T, *labels], rows, line_word="entry", remarks=remarks)
