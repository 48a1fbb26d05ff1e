import math

import numpy as np
import pytest
from teaching.homework import blobs

import svm_qp as sq

SOFT = sq.Problem(*blobs())


@pytest.mark.parametrize("method", ["auto", "platt", "dual", "chunking"])
@pytest.mark.parametrize(
    "problem", [SOFT, SOFT.replace(kernel=sq.RBF(1), weights=np.arange(60) % 3)]
)
def test_each_solution_is_the_certified_one_in_the_order_given(problem, method):
    values = [10, 0.01, 1, 100, 1, 0.1]
    path = sq.path(problem, values, method)
    assert path.C.tolist() == values and path.alpha.shape == (6, 60)
    for C, solution in zip(values, path, strict=True):
        assert solution.certificate.optimal
        assert solution.objective == pytest.approx(sq.solve(problem.replace(C=C)).objective)


def test_rows_that_enter_and_leave():
    # By hand: w = 8C with all at the bound, then 1/3 with the outer pair on the margin, then 1.
    problem = sq.Problem([[-3], [-1], [1], [3]], [0, 0, 1, 1])
    path = sq.path(problem, C=[0.01, 0.1, math.inf, 0.01])
    assert [solution.w[0] for solution in path] == pytest.approx([0.08, 1 / 3, 1, 0.08])
    moves = [[rows.tolist() for rows in change[2:]] for change in path.changes]
    assert moves == [[[], [], [0, 3], []], [[], [0, 3], [1, 2], [0, 3]], [[0, 3], [], [], [1, 2]]]
    assert path.to_frame()["left"].tolist() == [[], [], [0, 3], []]
    assert "0, 3" in str(path) and path[1:].C.tolist() == [0.1, math.inf, 0.01]


def test_each_solve_starts_from_the_last():
    values = np.logspace(-1, 1, 30)
    apart = sum(sq.solve(SOFT.replace(C=C), "platt").steps for C in values)
    assert sum(solution.steps for solution in sq.path(SOFT, values, "platt")) < 0.7 * apart


def test_a_long_path_prints_short():
    assert len(str(sq.path(SOFT, np.logspace(-2, 2, 80))).splitlines()) < 40
    assert len(sq.path(SOFT)) == 25


def test_errors():
    for C, message in (([], "empty"), (1.0, "list"), ([1, -1], "above 0"), ([math.nan], "above 0")):
        with pytest.raises(sq.DataError, match=message):
            sq.path(SOFT, C)
    with pytest.raises(sq.NotSeparableError, match="at C = inf"):
        sq.path(SOFT, [1, math.inf])
