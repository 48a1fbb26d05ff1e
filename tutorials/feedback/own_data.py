"""8. Your own data, and when solvers mislead"""

import math

import cvxpy as cp
import numpy as np

import svm_qp as sq

from .marking import call, close, clouds, compare, dual_value, numbers, optimal, require


def standardise(function):
    rng = np.random.default_rng(0)
    train, test = (rng.normal([40, 7e4, 5], [12, 3e4, 2], (n, 3)) for n in (30, 10))
    for constant in (False, True):
        if constant:
            train[:, 2] = 5
        with np.errstate(all="ignore"):
            both = call(function, train, test, returns=("X_train", "X_test"))
        case = "With a constant feature, the scaled" if constant else "The scaled"
        got_train = numbers(both[0], f"{case} X_train", train.shape)
        got_test = numbers(both[1], f"{case} X_test", test.shape)
        ddof = int(close(got_train[:, 0].std(ddof=1), 1))  # either convention will do
        mean, deviation = train.mean(axis=0), train.std(axis=0, ddof=ddof)
        deviation[deviation == 0] = 1
        pooled = np.vstack([train, test])
        slips = {
            "The test rows have leaked into the mean and the deviation.": (
                (train - pooled.mean(axis=0)) / pooled.std(axis=0)
            ),
            "Each feature needs its own mean and deviation: use axis=0.": (
                (train - train.mean()) / train.std()
            ),
        }
        hint = "Each training column should end with the mean 0 and the standard deviation 1."
        compare(got_train, (train - mean) / deviation, slips, hint)
        slips = {
            "The test rows were scaled by their own mean and deviation. Use the training rows'.": (
                (test - test.mean(axis=0)) / test.std(axis=0, ddof=ddof)
            )
        }
        hint = "Apply the same map to the test rows, and divide a constant feature by 1."
        compare(got_test, (test - mean) / deviation, slips, hint)
    return "The mean and the deviation are now part of the model, and must be saved with it."


def raw_units(function):
    w, b, mean, deviation = np.array([1.5, -0.8]), 0.3, np.array([40.0, 70.0]), np.array([12.0, 30])
    got_w, got_b = call(function, w, b, mean, deviation, returns=("w", "b"))
    slips = {
        "Divide by the deviation: a feature in large numbers needs a small weight.": w * deviation
    }
    hint = "w is off. Multiply out w . (x - mean) / deviation + b, and collect the terms in x."
    compare(numbers(got_w, "w", (2,)), w / deviation, slips, hint)
    slips = {
        "w is right. Subtracting the mean moves b too.": b,
        "w is right. In b, the mean must be multiplied by the new w.": b - w @ mean,
        "w is right. In b, the mean's term has the wrong sign.": b + w / deviation @ mean,
    }
    hint = "w is right. The new b is the value of f at the raw point x = 0."
    compare(numbers(got_b, "b"), b - w / deviation @ mean, slips, hint)
    return "Each weight now reads as the change in f for one year, or for one dollar."


def gap(function):
    X, y = sq.datasets.moons(30, noise=0.3)
    K, C, b, alpha = sq.RBF(1)(X, X), 2.0, 0.2, np.full(30, 0.3)
    for k in (1.0, 3.0):
        a = k * alpha
        margins, squared = y * (K @ (a * y) + b), (a * y) @ K @ (a * y)
        slack, base = np.maximum(0, 1 - margins).sum(), 0.5 * squared - dual_value(a, K, y)
        slips = {
            "The sign is reversed: the gap is the primal less the dual.": -base - C * slack,
            "The slacks must be multiplied by C.": base + slack,
            "The primal also pays for slack.": base,
            "A slack is never negative: take max(0, ...).": base + C * (1 - margins).sum(),
            "b is missing from f.": base + C * np.maximum(0, 1 - margins + y * b).sum(),
            "This alpha is feasible, so its gap is finite.": math.inf,
        }
        got = numbers(call(function, K, y, C, a, b), "The gap", finite=False)
        hint = "With beta = alpha * y, |w|^2 is beta K beta, and f is K beta + b."
        compare(got, base + C * slack, slips, hint)
    for fault, a in {
        "has entries above C": 10 * alpha,
        "has negative entries": -alpha,
        "does not balance": alpha * (1 + (y > 0)),
    }.items():
        got = numbers(call(function, K, y, C, a, b), "The gap", finite=False)
        require(got == math.inf, f"The gap is right, but you also trust an alpha that {fault}.")
    return "With this you can audit any SVM solver, for any valid kernel."


def standard_form(function):
    for n, d, C in [(12, 2, 0.7), (15, 3, 2.0)]:
        (X, y), size = clouds(n, d, 1.5), d + 1 + n
        H, c, A, r = call(function, X, y, C, returns=("H", "c", "A", "r"))
        H, c = numbers(H, "H", (size, size)), numbers(c, "c", (size,))
        A = numbers(A, "A", (None, size))
        r = numbers(r, "r", (len(A),))
        only_w = np.diag(np.arange(size) < d)
        slips = {
            "H: the standard form already has the half.": only_w / 2,
            "H: b is not penalised.": np.diag(np.arange(size) <= d),
        }
        compare(H, only_w, slips, "H: only w is squared, so all other entries are 0.")
        compare(c, C * (np.arange(size) > d), {}, "c: each slack costs C, and w and b nothing.")
        require(len(A) >= 2 * n, "A needs 2n rows: n for the margins, and n that keep xi >= 0.")
        z = cp.Variable(size)
        model = cp.Problem(cp.Minimize(0.5 * cp.sum_squares(z[:d]) + c @ z), [A @ z <= r])
        model.solve(solver="CLARABEL")
        signs = "To turn 'at least' into 'at most', multiply both sides by -1."
        require(model.status == "optimal", f"Your model is {model.status}. {signs}")
        require(model.value > 1e-6, f"Your constraints allow w = 0 at no cost. {signs}")
        optimal(sq.Problem(X, y, C=C), "H and c are right", w=z.value[:d], b=z.value[d])
    return "This bookkeeping is what CVXPY does each time that you call solve."


MARKERS = [standardise, raw_units, gap, standard_form]
