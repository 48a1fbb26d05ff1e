"""The likely mistake behind a wrong answer. Each hint is a hypothesis that passed a test."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from svm_qp.arrays import Array
from svm_qp.errors import SVMError
from svm_qp.report import count, number
from svm_qp.teaching import rivals
from svm_qp.teaching.answers import Answer
from svm_qp.teaching.judging import Judge

THOROUGH_ROWS = 1000  # up to here, a rival problem is solved even when α could settle it alone


class Hint(NamedTuple):
    mistake: str
    sentence: str


def explain(judge: Judge, answer: Answer) -> list[Hint]:
    """Hints for an answer, from the most specific explanation that fits."""
    failures = judge.failures(answer)
    if not failures:
        return []
    if signs := _signs(judge, answer):
        return [signs[0], *explain(judge, signs[1])]
    if rounded := list(_rounded(judge, answer)):
        return rounded
    if failures[0].part == "b":
        return list(_intercept(judge, answer))[:1]
    found = list(_zero_one(judge, answer)) or _other_problem(judge, answer)
    if found:
        return found
    found = list(_sum_for_w(judge, answer))[:1]
    if answer.alpha is not None and failures[0].part == "alpha":
        found = [*_unbounded(judge, answer.alpha), *_unfinished(judge, answer.alpha), *found]
    return found


def _signs(judge: Judge, answer: Answer) -> tuple[Hint, Answer] | None:
    """α with a pattern of signs on it, and the answer without them."""
    alpha, y = answer.alpha, judge.y
    if alpha is None or alpha.min() >= -judge.tol * np.abs(alpha).max():
        return None
    signed = "These are alpha*y, not alpha: each class has its own sign, as in dual_coef_ of "
    signed += "scikit-learn. Take their absolute values."
    negated = "These are -alpha: none is positive. Some solvers give multipliers with that sign."
    for signs, hint in (
        (y, Hint("alpha times y", signed)),
        (-y, Hint("alpha times y", signed)),
        (-1.0, Hint("sign of alpha", negated)),
    ):
        plain = alpha * signs
        if plain.min() >= -judge.tol * plain.max() and judge.balanced(plain):
            return hint, answer._replace(alpha=plain)
    return None


def _rounded(judge: Judge, answer: Answer) -> Iterator[Hint]:
    """The optimum itself, copied with too few digits."""
    best = judge.optimum
    pairs = zip(answer, (best.alpha, best.w, best.b), strict=True)
    given = [(np.asarray(x), np.asarray(right)) for x, right in pairs if x is not None]
    if any(not x.any() for x, _ in given):
        return
    for places in range(1, 9):
        if all(np.allclose(x, right.round(places), rtol=1e-12, atol=0) for x, right in given):
            said = f"This is the optimum rounded to {count(places, 'decimal place')}, which is too "
            yield Hint("rounded", said + "coarse for these points. Pass the values unrounded.")
            return


def _zero_one(judge: Judge, answer: Answer) -> Iterator[Hint]:
    """A label of 0 wipes its row out of every product."""
    (alpha, w, b), problem, tol = answer, judge.problem, judge.tol
    positive, seen = judge.y > 0, None
    if alpha is not None:
        # Σαy = 0 then holds class 1 at 0, and nothing holds class 0 back from C.
        if not problem.hard and (np.abs(alpha - judge.C * ~positive) <= tol * judge.C.max()).all():
            seen = "alpha is C throughout one class and 0 throughout the other"
        # In SMO, every change to a multiplier is a multiple of its label.
        elif problem.classes.tolist() == [0, 1] and alpha.any() and not alpha[~positive].any():
            seen = "no multiplier of class 0 has moved from 0"
    elif w is not None and (w.any() or b):  # exact zeros alone may be a loop that never ran
        # In the primal only class 1 is left, and w = 0 with b ≥ 1 satisfies it.
        effect = np.linalg.norm(w) * judge.gram.size.max()
        expected = min(1.0, float(np.ptp(judge.optimum.decisions)))
        if effect <= tol * expected and (b is None or b >= 1 - tol):
            seen = "w is 0" if b is None else "w is 0 and b puts every row in class 1"
    if seen:
        said = f"The labels seem to have been left as 0 and 1, for then {seen}, as here. "
        yield Hint("labels 0/1", said + "The formulas need -1 and +1: use 2*y - 1, or problem.y.")


def _other_problem(judge: Judge, answer: Answer) -> list[Hint]:
    """The answer is right, but to a problem that was not asked."""
    problem, tol, without_b = judge.problem, judge.tol, answer._replace(b=None)
    # A near miss could fit a similar problem by chance, so it has to fit that one far better.
    if not Judge(problem, 4 * tol, optimum=judge.optimum).failures(without_b):
        tol /= 20

    def first_fit(candidates: Iterator[rivals.Rival]) -> list[Hint]:
        with suppress(SVMError):  # a guess so extreme that it cannot even be stated
            for rival in candidates:
                with suppress(SVMError):  # one with no optimum explains nothing
                    known = judge.optimum if rival.problem is problem else None
                    other = Judge(rival.problem, tol, len(problem.y) <= THOROUGH_ROWS, known)
                    failures = other.failures(rival.answer)
                    if not failures or failures[0].part == "b":
                        on_b = list(_intercept(other, rival.answer))[:1] if failures else []
                        return [Hint(rival.mistake, rival.sentence), *on_b]
        return []

    return (
        first_fit(rivals.classic(problem, answer))
        or list(_no_free_b(Judge(problem, tol, optimum=judge.optimum), answer))[:1]
        or first_fit(rivals.settings(judge, answer))
    )


def _no_free_b(judge: Judge, answer: Answer) -> Iterator[Hint]:
    if answer.alpha is not None and not judge.of_alpha(answer.alpha):
        return
    forgotten = "The constraint sum(alpha*y) = 0 seems to be missing: this is the optimum without "
    forgotten += "it. That constraint comes from b, so leaving it out is the same as fixing b at 0."
    penalised = "b seems to be penalised along with w, as the weight of a constant feature (which "
    penalised += "LinearSVC does too): this is that problem's optimum. Only w belongs in ||w||^2."
    for pad, hint in (
        (0.0, Hint("balance forgotten", forgotten)),
        (1.0, Hint("b penalised", penalised)),
    ):
        with suppress(SVMError):
            if rivals.lacks_free_b(judge, answer, pad):
                yield hint


def _sum_for_w(judge: Judge, answer: Answer) -> Iterator[Hint]:
    """α is one thing and w another: which sum gave this w?"""
    (alpha, w, _), X, y = answer, judge.problem.X, judge.y
    if w is None or not w.any() or (alpha is not None and judge.same_w(w, (alpha * y) @ X)):
        return
    if alpha is not None:
        free = judge.tidied(alpha) < judge.C
        for beta, mistake, what in (
            (alpha, "y left out of w", "sum(alpha*x), without the labels"),
            (alpha * (y > 0), "labels 0/1", "the sum with labels 0 and 1, in place of -1 and +1"),
            (alpha * y * free, "bound rows left out of w", "the sum without the rows at alpha = C"),
        ):
            if judge.same_w(w, beta @ X):
                yield Hint(mistake, f"This w is {what}. It should be sum(alpha*y*x) over all rows.")
    best = judge.optimum.w
    length = 0.0 if best is None else float(np.linalg.norm(best))
    if (
        best is not None
        and abs(np.linalg.norm(w) - 1) <= judge.tol
        and judge.same_w(w * length, best)
    ):
        said = "w has the right direction, but was scaled to length 1. Its length is part of the "
        yield Hint("w normalised", said + "answer: the margin is 2/||w||.")


def _intercept(judge: Judge, answer: Answer) -> Iterator[Hint]:
    """α and w are right: which formula gave this b?"""
    b, y, kept = answer.b, judge.y, judge.C > 0
    assert b is not None
    low, high, room = judge.b_range(answer)
    # A formula explains b only if it comes far closer to it than the right value does.
    miss = max(low - b, b - high)
    if max(low + b, -b - high) <= min(room, miss / 4):
        said = f"The sign of b seems to be flipped, for {number(-b)} is right. Here f(x) = "
        said += "w.x + b, while LIBSVM's rho and Platt's threshold are subtracted."
        yield Hint("sign of b", said + " Swapping the classes does the same." * (answer.w is None))

    alpha, scores, shift = judge.classifier(answer)
    own = y - scores - shift  # the b that would put each row on its margin
    support, bound = alpha > 0, (alpha == judge.C) & kept
    free = support & ~bound
    remedy = (
        " Only a free support vector, 0 < alpha < C, lies on the margin, so average over those."
    )
    if not free.any():
        remedy = " No support vector is free here, so take any b in the interval above."

    def mean(values: Array, rows: Array) -> float:
        return float(values[rows].mean()) if rows.any() else np.inf

    raw = alpha if answer.alpha is None else answer.alpha
    cuts = [support, *(kept & (raw > cut) for cut in (1e-8, 1e-6, 1e-5, 1e-4, 1e-3))]
    averaged = "b seems to be the mean of y - w.x over "
    formulas = [
        *(
            (
                mean(own, rows),
                "b from bound rows",
                f"{averaged}all support vectors, even those at C.",
            )
            for rows in cuts
            if (rows & bound).any() and not (rows & ~support).any()
        ),
        (mean(own, bound), "b from bound rows", f"{averaged}the support vectors at C."),
        (mean(own, kept), "b from all rows", f"{averaged}all rows, support vectors or not."),
        *(
            (mean(own, rows), "b from noise", f"{averaged}rows whose alpha is only solver noise.")
            for rows in (kept & (raw > 0), kept & (raw > 0) & (raw < judge.C), *cuts)
            if (rows & ~support).any()
        ),
    ]
    closeness = min(room, judge.tol * max(1.0, abs(b)), miss / 20)
    for value, mistake, said in formulas:
        if abs(b - value) <= closeness:
            yield Hint(mistake, said + remedy)
    if abs(b - mean(own + (y < 0), free)) <= closeness:
        said = "b seems to come from labels 0 and 1. The formula y - w.x needs -1 and +1."
        yield Hint("labels 0/1", said)
    between = (own[kept & (y > 0)].max() + own[kept & (y < 0)].min()) / 2
    if bound.any() and abs(b - between) <= closeness:
        said = "b seems to be midway between the extreme rows of the two classes, which is right "
        yield Hint("b as for a hard margin", said + "only for a hard margin." + remedy)
    # With so many rows to choose from, only a match to the last digits means anything.
    if len(rows := np.flatnonzero(bound & (np.abs(own - b) <= 1e-7 * miss))):
        said = f"b seems to come from row {rows[0]}, a support vector at the bound C."
        yield Hint("b from bound rows", said + remedy)


def _unbounded(judge: Judge, alpha: Array) -> Iterator[Hint]:
    """Without a bound, the dual often has no maximum to match. But it passes the true one."""
    best, largest = judge.optimum, np.abs(alpha).max()
    if not judge.balanced(alpha) or judge.dual(alpha) <= best.objective * (1 + judge.tol):
        return
    beyond = "the dual has risen above its true maximum, which no feasible alpha can do."
    if alpha.min() < -judge.tol * largest:
        said = "The bound alpha >= 0 seems not to be enforced: with these negative values "
        yield Hint("bound 0 forgotten", said + beyond)
    # Several multipliers at the very same height were held there by some bound, and a multiple of
    # the optimum by the right one.
    held = (alpha >= (1 - 1e-6) * largest).sum() > 2
    if (
        (alpha > judge.C * (1 + judge.tol) + judge.tol * judge.C.min()).any()
        and not held
        and not judge.near_optimum(alpha * (best.alpha.max() / largest))
    ):
        said = "The bound alpha <= C seems not to be enforced: nothing caps these values, and "
        yield Hint("bound C forgotten", said + beyond)


def _unfinished(judge: Judge, alpha: Array) -> Iterator[Hint]:
    """A method that climbs from α = 0 stays feasible, and never takes the dual below 0."""
    dual, best = judge.dual(alpha), judge.optimum
    if np.abs(alpha).max() <= 1e-6 * best.alpha[best.support].min():
        said = "alpha is still 0, where solvers start: the loop seems to have ended before a step."
        yield Hint("stopped early", said)
    elif dual > 0 and not judge.infeasible(alpha):
        y, scores = judge.y, judge.scores(alpha)
        tidy, E = judge.settled(alpha, scores), scores - y
        below, above = tidy < judge.C, tidy > 0
        i = int(np.where(np.where(y > 0, below, above), E, np.inf).argmin())
        j = int(np.where(np.where(y > 0, above, below), E, -np.inf).argmax())
        yield Hint(
            "stopped early",
            f"The solver may have stopped early: alpha is feasible and has raised the dual from 0 "
            f"to {number(dual)}, but a pair step on rows {i} and {j} would still raise it. Their "
            f"errors differ by {number(E[j] - E[i], 3)}. Go on until no such pair differs by "
            f"more than {number(judge.tol / 2, 2)}.",
        )
