"""`svm-qp playground`"""

from __future__ import annotations

from svm_qp.cli import inputs
from svm_qp.cli.options import Columns, Spelling
from svm_qp.errors import DataError


def run(file: str | None, columns: Columns, port: int, open_browser: bool) -> None:
    X = y = names = None
    if file is not None:
        data = inputs.read(file, columns, Spelling())
        X, y, names = data.X, data.y, data.feature_names
    elif columns != Columns():
        raise DataError("--label and --features choose a file's columns. Name the file too.")
    from svm_qp.interactive.server import serve

    serve(X, y, names, port=port, open_browser=open_browser)
