"""LIBSVM's format: on each line a label, then `index:value` for the features that are not 0."""

from __future__ import annotations

import io
import re
from itertools import islice

import numpy as np

from svm_qp.datasets import limits
from svm_qp.datasets.cells import MISSING, is_number
from svm_qp.datasets.messages import quote
from svm_qp.datasets.table import Format, SparseTable, Table
from svm_qp.errors import DataError

_PAIR = re.compile(r"(\d+|qid):[^:;]+")
_MISSING_VALUE = re.compile(f":(?:{'|'.join(map(re.escape, MISSING))})(?=\\s)")


def is_libsvm(lines: list[str], form: Format) -> bool:
    rows = list(islice(filter(None, (_content(line).split(None, 20)[:20] for line in lines)), 1000))
    features = [word for row in rows for word in row[":" not in row[0] :]]
    if not features:  # only labels, or a table without spaces
        sparse_model = form.schema is not None and not form.schema.columns
        return sparse_model and all(is_number(row[0]) and "," not in row[0] for row in rows)
    return 2 * sum(bool(_PAIR.fullmatch(word)) for word in features) > len(features)


def read_libsvm(lines: list[str]) -> SparseTable:
    from scipy.sparse import csr_array
    from sklearn.datasets import load_svmlight_file

    numbers, labels, rows = [], [], []
    for number, line in enumerate(lines, 1):
        if words := _content(line).split(None, 1):
            # Labels are read apart, so that they may be words, or absent in a file to predict.
            label = "" if ":" in words[0] else words.pop(0)
            numbers.append(number)
            labels.append(label)
            rows.append(" ".join(words).rstrip())
    if not rows:
        raise DataError("The file is empty.")
    text = _MISSING_VALUE.sub(":nan", "".join(f"0 {row}\n" for row in rows))
    try:
        X = csr_array(load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)[0])
        if X.shape[1] > limits.FEATURE_INDEX + 1 or np.isinf(X.data).any():
            raise ValueError("a value is out of range")
    except (ValueError, OverflowError) as error:
        for number, row in zip(numbers, rows, strict=True):  # scikit-learn names no line
            _check_line(number, row)
        raise DataError(f"The file is not in LIBSVM's format: {error}") from None
    column = np.array(labels, dtype=object)
    return SparseTable(X, Table(["label"], [column], np.array(numbers), header=True))


def _content(line: str) -> str:
    return line.partition("#")[0]


def _check_line(number: int, row: str) -> None:
    previous = -1
    for word in row.split()[row.startswith("qid:") :]:
        try:
            index_text, value = word.split(":")
            index = int(index_text)
            if index < 0 or (value not in MISSING and np.isinf(float(value))):
                raise ValueError
        except ValueError:
            raise DataError(
                f"Line {number}: {quote(word)} is not an index and a finite value, as 3:0.5 is."
            ) from None
        limits.check(index, limits.FEATURE_INDEX, f"Line {number}: a feature index")
        if index <= previous:
            raise DataError(
                f"Line {number}: feature {index} follows feature {previous}, but indices must rise."
            )
        previous = index
