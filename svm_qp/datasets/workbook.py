"""Excel workbooks. A sheet is written out as CSV, so that both are read by the same rules."""

from __future__ import annotations

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from svm_qp.datasets import limits
from svm_qp.datasets.cells import clean
from svm_qp.datasets.delimited import read_delimited
from svm_qp.datasets.layout import filled
from svm_qp.datasets.messages import option, quote, quotes
from svm_qp.datasets.table import Finder, Format, Table
from svm_qp.errors import DataError

_LAST_ROW = 1_048_576


def read_workbook(data: bytes, form: Format) -> Table:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of styles and charts that it skips
            sheets = _sheets(data)
            titles = [sheet.title for sheet in sheets]
            if form.sheet is None:
                sheet = max(sheets, key=_table_likeness)
            else:
                sheet = sheets[Finder(titles, "sheet").one(form.sheet)]
            rows = list(_rows(sheet))
    except DataError:
        raise
    except Exception as error:  # damage surfaces as any error of zipfile, XML or openpyxl
        raise DataError(
            "This is an archive, but not a readable .xlsx workbook. Unpack it, or save it as "
            f".xlsx or CSV. ({error})"
        ) from None

    width = max(map(len, rows), default=0)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_text(cell) for cell in row] + [""] * (width - len(row)) if row else [] for row in rows
    )
    if any(isinstance(cell, float) and cell % 1 for row in rows for cell in row):
        form = replace(form, decimal=".")  # as _text has just written them
    table = read_delimited(list(io.StringIO(text.getvalue())) or ["\n"], form, ",", "row")
    if form.sheet is None and len(sheets) > 1:
        table.remarks.append(
            f"Read the sheet {quote(sheet.title)}. The sheets are {quotes(titles)}; choose "
            f"another with {option('sheet')}."
        )
    return table


def _sheets(data: bytes) -> list[Any]:
    from openpyxl import load_workbook

    unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    limits.check(unpacked, limits.FILE_BYTES, "The workbook's unpacked size in bytes")
    sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs store wrong ones
    return sheets


def _table_likeness(sheet: Any) -> tuple[bool, bool, bool]:
    """Ranks a visible table of numbers above a cover sheet, notes or an empty sheet."""
    rows = [row for row in islice(_rows(sheet), 200) if len(row) - row.count(None) > 1]
    numeric = sum(any(isinstance(cell, int | float) for cell in row) for row in rows)
    return sheet.sheet_state == "visible", len(rows) > 1, numeric > 3


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    n = width = 0
    for row in islice(sheet.iter_rows(values_only=True), _LAST_ROW):
        row = tuple(row[: filled(["" if cell is None else "x" for cell in row])])
        n, width = n + bool(row), max(width, len(row))
        limits.check(n * width, limits.SHEET_CELLS, "The sheet's number of cells so far")
        yield row


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return clean(cell)  # one line, so that line numbers are row numbers
    if isinstance(cell, bool):
        return str(cell).upper()
    return "" if cell is None else str(cell).removesuffix(" 00:00:00")
