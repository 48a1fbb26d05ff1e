"""Where the table is among a file's first rows: its separator, title, header and width."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from statistics import mode
from typing import Any

from svm_qp.datasets.cells import MISSING, clean, fold, is_number, name_key, number
from svm_qp.datasets.table import Format

Row = list[str]


@dataclass(frozen=True)
class Layout:
    header: int | None  # the row that names the columns
    start: int  # the first row of data
    names: list[str]


def records(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def single_spaced(lines: Iterable[str]) -> Iterator[str]:
    return (line.replace("\t", " ").strip() + "\n" for line in lines)


def filled(row: Row) -> int:
    """The row's length without its empty last cells."""
    return next((j + 1 for j in reversed(range(len(row))) if row[j].strip()), 0)


def find_separator(lines: list[str]) -> str:
    """The separator that gives rows of equal length and, among equals, the most numbers."""

    def score(separator: str) -> float:
        try:
            rows = list(records(single_spaced(lines) if separator == " " else lines, separator))
        except csv.Error:  # a cell too long to be one
            return 0
        rows = [row for row in rows if filled(row)]
        rows = rows[len(rows) // 2 :]  # below any title
        width = mode(map(len, rows)) if rows else 0
        if width < 2:
            return 0
        cells = [cell for row in rows[:20] for cell in row[:50] if cell.strip()]
        if separator == " " and any(cell.endswith((",", ";")) for cell in cells):
            return 0.01
        numbers = sum(map(is_number, cells)) / max(len(cells), 1)
        # Any free text has spaces, so they win only by a clear lead.
        lead = {"\t": 0.3, ";": 0.3, " ": 0}.get(separator, 0.2)
        return sum(len(row) == width for row in rows) / len(rows) + numbers / 2 + lead

    return max("\t;,| ", key=score)


def find_layout(rows: list[Row], form: Format) -> Layout:
    """Judge the first rows, none of them empty, by how they differ from those further down."""
    rows = [[clean(cell) for cell in row] for row in rows]
    lower = rows[len(rows) // 2 :]
    length = mode(map(len, lower))
    ends = sorted(min(filled(row), length) for row in lower)
    width = ends[(len(ends) * 9) // 10]  # a stray cell does not make a column
    header, start = _find_header(rows, length, width, form)
    names = rows[header] if header is not None else []
    if len(names) == length - 1 and width == length:
        row_names = [row[0] for row in rows[start:]]
        if len(set(row_names)) == len(row_names):  # R gives them no header cell
            names = ["", *names]
    width = max(width, filled(names))
    return Layout(header, start, (names + [""] * width)[:width])


def _find_header(rows: list[Row], length: int, width: int, form: Format) -> tuple[int | None, int]:
    numeric = cache(is_number)
    columns = [Counter(row[j] for row in rows if j < len(row)) for j in range(width)]
    lower = rows[len(rows) // 2 :][-20:]
    holds_numbers = []
    for j in range(width):
        cells = [row[j] for row in lower if j < len(row) and row[j] not in MISSING]
        holds_numbers.append(2 * sum(map(numeric, cells)) > len(cells))
    known = form.schema.columns if form.schema else ()
    known_names = {name_key(column.name) for column in known if not numeric(column.name)}
    known_values = {fold(text) for column in known for text in column.categories or ()}

    def wordiness(row: Row) -> int:
        """Positive for a row of names, negative for one of data."""
        total = 0
        for cell, column, numbers in zip(row, columns, holds_numbers, strict=False):
            if cell in MISSING:
                continue
            if numbers:
                total += -1 if numeric(cell) else 1
            elif fold(cell) in known_values:
                total -= 1
            elif name_key(cell) in known_names:
                total += 1
            elif column[cell] > 1 and any(other is not row and cell in other for other in rows[2:]):
                total -= 1
            elif not any(holds_numbers):
                total += 1
        return total

    def is_title(row: Row) -> bool:
        words = [cell for cell in row if cell]
        if numeric(words[0]) or (wordiness(row) < 0 and len(row) == length and len(words) > 2):
            return False
        return len(row) not in (length, length - 1) or len(words) <= (width - 1) // 2 + (width == 2)

    first = next((i for i, row in enumerate(rows) if not is_title(row)), 0)
    if form.header is False:
        return None, first
    candidates: list[int] = []
    for i in range(first, len(rows)):
        if i > first and is_title(rows[i]) and i + 1 < len(rows) and wordiness(rows[i + 1]) > 0:
            continue
        if wordiness(rows[i]) <= 0 or (candidates and not any(holds_numbers)):
            break
        candidates.append(i)
    if candidates:  # group names above the header, and units below it, repeat or leave gaps
        best = max(candidates, key=lambda i: (len(set(rows[i]) - {""}), i))
        return best, candidates[-1] + 1
    named_as_before = form.schema is not None and form.schema.header and len(known) > 1
    if (
        form.header
        or _numbers_the_columns(rows[first], rows[first + 1 :])
        or (named_as_before and {column.name for column in known} <= set(rows[first]))
    ):
        return first, first + 1
    # A header wider than every row: the rows are at fault, and reading them will say so.
    if (
        first
        and len(rows[first - 1]) > length
        and known_names & set(map(name_key, rows[first - 1]))
    ):
        return first - 1, first
    return None, first


def _numbers_the_columns(row: Row, rest: list[Row]) -> bool:
    """Whether a row such as `0,1,2,label` or `400,410,420,class` is a header."""
    values = [value for cell in row if (value := number(cell, ".")) is not None]
    steps = {round(b - a, 6) for a, b in pairwise(values)}
    if len(steps) != 1 or 0 in steps or (len(values) == 2 and steps != {1}):
        return False
    for cell, *below in zip(
        row, *(other for other in rest if len(other) >= len(row)), strict=False
    ):
        counts = Counter(below)
        if not below or cell in counts:
            continue
        if all(map(is_number, counts)) and not is_number(cell):
            return cell not in MISSING or values[0] == 0
        if values[0] == 0 and cell.isdecimal() and all("." in other for other in below):
            return len(below) > 2
        if len(below) >= 8 and min(counts.values()) > 1:
            return True
    return False
