"""Built-in data sets, and the reading of users' files.

A file passes through three stages:

1. `files` opens it as a table of cells (`delimited`, `workbook`, `matlab`, `libsvm`).
2. `learning` decides what each column of a training table is, and records that in a `Schema`.
3. `encoding` turns any table into X and y by that schema. (`sparse` does 2 and 3 for LIBSVM.)
"""

from svm_qp.datasets.builtin import BUILT_IN, circles, iris, moons, toy, two_gaussians, xor
from svm_qp.datasets.reading import read, read_dataset, read_rows
from svm_qp.datasets.results import Dataset, DataWarning, Rows
from svm_qp.datasets.schema import Column, Schema

__all__ = [
    "BUILT_IN", "Column", "DataWarning", "Dataset", "Rows", "Schema", "circles", "iris", "moons",
    "read", "read_dataset", "read_rows", "toy", "two_gaussians", "xor",
]  # fmt: skip
