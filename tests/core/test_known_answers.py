import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import KERNEL_METHODS, METHODS, SIX_ALPHA, SIX_B, SIX_W, SIX_X, SIX_Y, blobs
from sklearn.svm import SVC

import svm_qp as sq

every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_the_toy(method):
    solution = sq.solve(sq.Problem(*sq.datasets.toy(), C=math.inf), method)
    assert_allclose([*solution.w, solution.b], [0, 2, -2], atol=1e-12)
    assert (solution.objective, solution.margin) == pytest.approx((2, 1), rel=1e-12)
    assert "w = [0, 2], b = -2" in str(solution)
    assert solution.certificate.optimal and not solution.alpha_unique
    assert set(solution.roles) == {"on the margin"}


@pytest.mark.parametrize("method", ["primal", "dual"])
def test_the_toy_has_its_published_alpha(method):
    solution = sq.solve(sq.Problem(*sq.datasets.toy(), C=math.inf), method)
    assert_allclose(solution.alpha, 0.5, atol=1e-6)


@every_method
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_six_points_in_any_unit(method, unit):
    solution = sq.solve(sq.Problem(SIX_X * unit, SIX_Y, C=math.inf), method)
    assert_allclose(solution.w * unit, SIX_W, rtol=1e-10)
    assert_allclose(solution.alpha * unit**2, SIX_ALPHA, rtol=1e-10)  # so the zeros are exact
    assert solution.b == pytest.approx(SIX_B, rel=1e-10)
    assert solution.alpha_unique


@every_method
def test_rounding_slack_is_not_multiplied_by_a_huge_C(method):
    solution = sq.solve(sq.Problem(SIX_X * 1e6, SIX_Y, C=1e6), method)
    assert solution.objective * 1e12 == pytest.approx(5 / 18, rel=1e-10)


@every_method
def test_without_a_free_support_vector_b_is_the_middle_of_its_interval(method):
    # α = C throughout gives w = 0.02·(5 − 1) = 0.08. Every row is inside the margin while
    # −(0.08·1 + b) ≤ 1 and 0.08·5 + b ≤ 1.
    solution = sq.solve(sq.Problem([[1], [5]], ["no", "yes"], C=0.02), method)
    assert_array_equal(solution.alpha, 0.02)
    assert solution.b_interval == pytest.approx((-1.08, 0.6))
    assert solution.b == pytest.approx(-0.24)
    assert "any b from -1.08 to 0.6" in str(solution)


@every_method
def test_each_role_and_slack(method):
    X = [[-3], [-1], [1], [3], [0.5], [-0.5], [7]]
    problem = sq.Problem(X, [0, 0, 1, 1, 1, 1, 0], C=100, weights=[1, 1, 1, 1, 1e-4, 1e-4, 0])
    points = sq.solve(problem, method).points
    assert list(points.columns) == ["row", "label", "alpha", "y·f(x)", "slack", "role"]
    assert points.role.tolist() == [
        "outside the margin", "on the margin", "on the margin", "outside the margin",
        "inside the margin", "misclassified", "left out (weight 0)",
    ]  # fmt: skip
    assert_allclose(points.slack, [0, 0, 0, 0, 0.5, 1.5, 8])


@pytest.mark.parametrize("method", KERNEL_METHODS)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (sq.Linear(), {"kernel": "linear"}),
        (sq.RBF.from_sigma(2), {"gamma": 1 / 8}),
        (sq.Polynomial(3, 0.5, 1), {"kernel": "poly", "gamma": 0.5, "coef0": 1}),
        (lambda A, B: (A @ B.T) ** 2, {"kernel": "poly", "degree": 2, "gamma": 1}),
    ],
)
def test_agrees_with_libsvm(method, ours, theirs):
    (X, y), new = blobs(0, 120, 3), blobs(1, 50, 3)[0]
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    solution = sq.solve(sq.Problem(X, y, 0.7, ours, weights), method)
    peer = SVC(C=0.7, tol=1e-10, **theirs).fit(X, y, weights)
    assert_allclose(solution.decision_function(new), peer.decision_function(new), atol=1e-4)
    assert_array_equal(solution.support, np.sort(peer.support_))


@pytest.mark.parametrize("method", KERNEL_METHODS)
def test_a_precomputed_kernel_equals_the_kernel(method):
    (X, y), new, kernel = blobs(2, 60), blobs(3, 9)[0], sq.RBF(0.5)
    stored = sq.solve(sq.Problem(kernel(X, X), y, kernel=sq.Precomputed()), method)
    direct = sq.solve(sq.Problem(X, y, kernel=kernel))
    assert_allclose(stored.decision_function(kernel(new, X)), direct.decision_function(new))


@every_method
def test_the_shared_hard_cases(shared, method):
    solved = 0
    for case in json.loads((shared / "hard_cases.json").read_text()):
        expect = case["expect"]
        if expect["status"] != "optimal" or "pairs" in expect:
            continue
        solution = sq.solve(sq.Problem(case["X"], case["y"], C=case["C"] or math.inf), method)
        assert solution.certificate.optimal
        for name in {"objective", "b", "alpha", "b_interval", "support", "free"} & set(expect):
            assert_allclose(getattr(solution, name), expect[name], rtol=1e-9, err_msg=case["name"])
        assert_allclose(solution.rounded()[0], expect["w"], rtol=1e-9)
        assert solution.alpha_unique == expect.get("alpha_unique", True)
        solved += 1
    assert solved == 6


@every_method
def test_unscaled_age_and_salary(shared, method):
    path = shared / "data/Social_Network_Ads.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(2, 3, 4))
    solution = sq.solve(sq.Problem(table[:, :2], table[:, 2]), method)
    assert solution.certificate.stationarity < 1e-5  # one rounding of the sum is about 5e-6
    assert solution.objective == pytest.approx(151.81204048667, rel=1e-12)
    assert_allclose([*solution.w, solution.b], [0.17326733, 2.9702970e-5, -9.5148515], rtol=1e-7)


@pytest.mark.parametrize("method", KERNEL_METHODS)
@pytest.mark.parametrize(
    ("kernel", "C", "published"),
    [
        (sq.RBF.from_sigma(0.431029), 0.6, (94.443768, -0.321771, 260, 266)),
        (sq.RBF(1 / 13), 1, (100.877292, -0.424508, 132, 234)),
    ],
)
def test_heart_scale(shared, method, kernel, C, published):
    X, y = sq.datasets.read(shared / "data/heart_scale")
    s = sq.solve(sq.Problem(X, y, C, kernel), method)
    found = s.objective, s.b, len(s.support), (s.predict(X) == y).sum()
    assert found == pytest.approx(published, abs=1e-6)
