"""The worked solutions pass, typical slips get their hint, and nothing breaks Run All."""

import inspect
import re
import sys
import tomllib
from pathlib import Path

import course
import numpy as np
import pytest
from feedback import EXERCISES, mark

SLIPS = tomllib.loads(Path(__file__).with_name("slips.toml").read_text("utf-8"))


def exercise_cells(folder):
    """For each exercise, its notebook's first code cell, which imports, and its own."""
    found = {}
    for script in sorted(folder.glob("0*.py")):
        code = [cell.source for cell in course.read(script).cells if cell.cell_type == "code"]
        for source in code:
            if number := re.search(r'^mark\("(.+?)"', source, re.M):
                found[number[1]] = code[0], source
    return found


STUBS, SOLUTIONS = exercise_cells(course.HERE), exercise_cells(course.HERE / "solutions")


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])


def verdict(imports, source):
    *attempt, last = source.splitlines()
    namespace = {}
    exec(imports, namespace)
    exec("\n".join(attempt), namespace)
    return eval(last, namespace)


def test_every_exercise_is_set_solved_marked_and_has_slips():
    assert list(STUBS) == list(SOLUTIONS) == list(EXERCISES) == list(SLIPS)
    assert all(f"{tutorial}.3" in EXERCISES for tutorial in range(1, 9))


@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_worked_solution_passes(exercise):
    result = verdict(*SOLUTIONS[exercise])
    assert result.state == "correct", result


@pytest.mark.parametrize("exercise", EXERCISES)
def test_the_solution_fits_the_stub(exercise):
    interface = re.compile(r"^(?:def|mark)\b.*", re.M)
    assert interface.findall(STUBS[exercise][1]) == interface.findall(SOLUTIONS[exercise][1])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("exercise", "right", "wrong", "hint"),
    [(exercise, *slip) for exercise, slips in SLIPS.items() for slip in slips],
)
def test_a_typical_slip_gets_its_hint(exercise, right, wrong, hint):
    imports, source = SOLUTIONS[exercise]
    assert right in source
    result = verdict(imports, source.replace(right, wrong, 1))
    assert result.state == "not yet" and not result
    assert hint in result.message


def crash(*arguments):
    return 1 / 0


@pytest.mark.parametrize("exercise", EXERCISES)
def test_nonsense_gets_a_verdict_and_no_error(exercise):
    parts = len(inspect.signature(EXERCISES[exercise]).parameters)
    values = [None, "text", 0, -7, [], [[1, 2], [3]], [1, 2], np.nan, np.inf, np.ones((3, 3)), {}]
    values += [(value,) * n for value in (None, 0, [0, 0]) for n in (2, 3, 4)]
    for attempt in [*values, crash, *(lambda *_, value=value: value for value in values)]:
        assert not mark(exercise, *[attempt] * parts), attempt


def test_a_crash_shows_the_line():
    assert "return 1 / 0" in mark("1.1", crash).message


@pytest.mark.parametrize(
    ("exercise", "attempt"),
    [
        ("1.2", [np.array([[0.8], [0.4]]), np.array([-2.2])]),
        ("1.4", [(1, 1)]),
        ("2.1", [[4 / 3, 0, 0, 2 / 3, 0, 2, 0, 0]]),
        ("3.1", [[0.75, 0.25, 0.667, 0.333]]),
        ("4.4", [[5, 5.7, 6.4, 20], [-1, 1.4, -1, 0]]),
        ("7.1", [325, 25, 13.5]),
        (
            "8.1",
            [lambda A, B: [(X - A.mean(0)) / (A.std(0, ddof=1) + (A.std(0) == 0)) for X in (A, B)]],
        ),
    ],
)
def test_other_right_answers_pass(exercise, attempt):
    assert mark(exercise, *attempt)
