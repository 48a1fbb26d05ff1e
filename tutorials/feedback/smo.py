"""5. SMO by hand"""

import numpy as np

import svm_qp as sq

from .marking import call, clouds, compare, numbers, optimal, require


def on_paper(alpha1, alpha2):
    got = [numbers(alpha1, "new_alpha1"), numbers(alpha2, "new_alpha2")]
    slips = {
        "alpha1 has left the box. Clip alpha2 to the L and H for equal labels.": [1.2, 0.1],
        "Clipping alpha1 alone breaks the balance. Clip alpha2 to [L, H] first.": [1, 0.1],
        "You went downhill. Mind the sign of y2, and the order in E1 - E2.": [0.3, 1],
        "alpha2 is right. With equal labels, alpha1 moves the opposite way.": [0.4, 0.3],
        "alpha2 is right, and alpha1 must move too, to keep the balance.": [0.7, 0.3],
    }
    hint = "Go in order: eta, the unclipped alpha2, L and H, the clip, alpha1. The sum stays 1.3."
    compare(got, [1, 0.3], slips, hint)
    return "The top was at 0.1, but L = 0.3 stopped alpha2, just as alpha1 reached C."


def violation(function):
    X, y = sq.datasets.moons(30, noise=0.3)
    problem = sq.Problem(X, y, C=0.8, kernel=sq.RBF(1))
    K, C = problem.kernel(X, X), problem.C
    for step in sq.trace(problem, max_steps=14)[::-1]:
        alpha = step.alpha
        E, below, above = K @ (alpha * y) - y, alpha < C, alpha > 0
        rise, fall = np.where(y > 0, below, above), np.where(y > 0, above, below)
        right = E[fall].max() - E[rise].min()
        got = numbers(call(function, alpha, K, y, C), "The violation")
        slips = {
            "You compare all rows. A row at a bound can move in one direction only.": np.ptp(E),
            "For y = -1 the two tests swap, since it is alpha times y that rises or falls.": (
                E[above].max() - E[below].min()
            ),
            "The groups are swapped: highest that can fall, less lowest that can rise.": (
                E[rise].max() - E[fall].min()
            ),
            "The sign is reversed.": -right,
        }
        hint = "Start from E = K @ (alpha * y) - y, and build the two groups from the table."
        compare(max(got, 0) if right <= 0 else got, max(right, 0), slips, hint)
    return "This is the number that tol limits, in the package and in LIBSVM."


def thirty_lines(function):
    X, y = sq.datasets.moons(40, noise=0.25)
    twice = np.vstack([X[::2], X[::4]]), np.concatenate([y[::2], -y[::4]])
    cases = {
        "On the toy": sq.Problem(*sq.datasets.toy(), C=10),
        "The toy is right. On overlapping clouds": sq.Problem(*clouds(40, 2, 1.5), C=0.3),
        "The linear problems are right. On the moons": sq.Problem(X, y, C=2, kernel=sq.RBF(1.5)),
        "Only the repeated points are left, where eta is 0": sq.Problem(*twice, kernel=sq.RBF(1)),
    }
    for context, problem in cases.items():
        K = problem.kernel(problem.X, problem.X)
        alpha, b = call(function, K, problem.y, problem.C, returns=("alpha", "b"))
        alpha = numbers(alpha, f"{context}: alpha", problem.y.shape)
        require(alpha.any(), f"{context}: alpha is still 0. At the start, E is -y and not 0.")
        optimal(problem, context, alpha=alpha, b=numbers(b, f"{context}: b"))
    return "All four answers meet the KKT conditions. You have written an SVM solver."


def greedy(function):
    def watched(state):
        pair = numbers(call(function, state, returns=("i", "j")), "The pair", (2,))
        y, alpha, C, E = state.y, state.alpha, state.C, state.E
        require(np.isin(pair, np.arange(len(y))).all(), "i and j must be row numbers.")
        i, j = pair.astype(int)
        slope = np.maximum(E - E[:, None], 0)
        eta = np.maximum([state.eta(row) for row in range(len(y))], 1e-12)
        room = np.minimum.outer(
            np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)
        )
        delta = np.minimum(slope / eta, room)
        gain = slope * delta - 0.5 * eta * delta**2
        at = f"At step {state.step + 1} you chose the rows {i} and {j}"
        require(gain[i, j] > 0 or gain[j, i] <= 0, f"{at}. Swap them: the row that rises is first.")
        require(gain[i, j] > 0, f"{at}, which cannot gain. Check the errors and the bounds.")
        hint = "Search all pairs, and limit delta by the room that both rows have."
        if delta[i, j] < slope[i, j] / eta[i, j]:
            hint = f"Your step is clipped, so its gain is not the parabola's height. {hint}"
        require(
            gain[i, j] >= gain.max() * (1 - 1e-6),
            f"{at}, which gain {gain[i, j]:.4g}. Another pair gains {gain.max():.4g}. {hint}",
        )
        return int(i), int(j)

    sq.trace(sq.Problem(*clouds(24, 2, 1.5), C=1), rule=watched, tol=1e-3)
    problem = sq.Problem(*sq.datasets.moons(30, noise=0.25), C=2, kernel=sq.RBF(1.5))
    yours, usual = sq.trace(problem, rule=watched, tol=1e-3), sq.trace(problem, tol=1e-3)
    return (
        f"On two moons it took {len(yours)} steps, and the second-order rule takes {len(usual)}. But each of "
        "yours reads all of K, where that rule reads two rows."
    )


MARKERS = [on_paper, violation, thirty_lines, greedy]
