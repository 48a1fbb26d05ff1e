"""From a path to a table. A file's content decides its format, whatever its name ends in."""

from __future__ import annotations

import io
import os
from pathlib import Path

import numpy as np

from svm_qp.datasets import limits
from svm_qp.datasets.builtin import BUILT_IN, IRIS_FEATURES
from svm_qp.datasets.delimited import read_delimited
from svm_qp.datasets.libsvm import is_libsvm, read_libsvm
from svm_qp.datasets.matlab import read_matlab
from svm_qp.datasets.messages import option
from svm_qp.datasets.table import Format, SparseTable, Table
from svm_qp.datasets.workbook import read_workbook
from svm_qp.errors import DataError

Source = str | os.PathLike[str]

# With every code page to choose from, a few accents in a table of digits are often misjudged.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook. Save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"BZh9": "compressed with bzip2. Unpack it first",
    b"\xfd7zXZ": "compressed with xz. Unpack it first",
    b"\x93NUMPY": "a NumPy array. Open it with numpy.load, or save it as CSV",
    b"%PDF": "a PDF document, not a table",
    b"\x89PNG": "a picture, not a table",
    b"<!DOCTYPE": "a web page, not a table. Download the raw file instead",
    b"# Created by Octave": "in Octave's text format. Save it with -v7 instead",
}


def open_table(source: Source, form: Format) -> Table | SparseTable:
    if form.decimal not in (None, ".", ","):
        raise DataError(f"{option('decimal')} must be '.' or ',', not {form.decimal!r}.")
    path = Path(os.path.expanduser(source))
    name = str(source).replace("-", "_")
    if name in BUILT_IN and not path.is_file():
        return _built_in(name)
    try:
        limits.check(path.stat().st_size, limits.FILE_BYTES, "The file's size in bytes")
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)  # a pipe has no size
        limits.check(len(data), limits.FILE_BYTES, "The number of bytes read so far")
    except FileNotFoundError:
        sets = "" if path.suffix else f" The built-in sets are {', '.join(BUILT_IN)}."
        raise DataError(f"There is no such file.{sets}") from None
    except OSError as error:
        raise DataError(f"It cannot be read: {error.strerror}.") from None

    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, form)
    if data.startswith(b"MATLAB") and b"MAT-file" in data[:30]:
        return read_matlab(data, form)
    for start, what in _UNREAD.items():
        if data[:40].lstrip().startswith(start):
            raise DataError(f"The file is {what}.")
    lines, remarks = _decode(data, form.encoding)
    del data
    table = read_libsvm(lines) if is_libsvm(lines, form) else read_delimited(lines, form)
    table.remarks += remarks
    return table


def _decode(data: bytes, encoding: str | None) -> tuple[list[str], list[str]]:
    """The lines, each ending in a line feed, and a remark if the encoding is a guess."""
    from charset_normalizer import from_bytes

    remarks = []
    if encoding is None:
        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
        # They come ranked by likeness to prose, which says little here: valid UTF-8 is UTF-8.
        match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
        if match is None:
            raise DataError(
                "The file is not text in UTF-8, UTF-16, Windows-1252 or GBK. If it is text, "
                f"name its encoding with {option('encoding')}."
            )
        encoding = match.encoding
        if not encoding.startswith("utf") and not data.isascii():
            remarks.append(
                f"Read the text as {encoding}. If names look wrong, set {option('encoding')}."
            )
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise DataError(f"The file cannot be read as {encoding!r}: {error}.") from None
    text = text.replace("\ufeff", "").replace("\0", "").rstrip("\x1a")
    return list(io.StringIO(text + "\n", newline=None)), remarks


def _built_in(name: str) -> Table:
    X, y = BUILT_IN[name]()
    named = name == "iris"
    return Table(
        [*IRIS_FEATURES, "species"] if named else ["x1", "x2", "y"],
        [*X.T, y.astype(object if named else float)],
        np.arange(1, len(y) + 1),
        header=named,
        line_word="entry",
    )
