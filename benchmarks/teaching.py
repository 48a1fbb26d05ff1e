"""The teaching methods beside the plain way of doing the same thing."""

import io
from functools import partial

import cases
import cvxpy as cp
import numpy as np
from matplotlib.figure import Figure
from timing import Table, race, require_accurate, seconds

import svm_qp as sq


def one_piece(problem: sq.Problem, solver: str | None) -> None:
    """The dual as tutorials write it."""
    y, alpha = problem.y, cp.Variable(len(problem.y))
    Q = cp.psd_wrap(problem.kernel(problem.X, problem.X) * np.outer(y, y))
    objective = cp.Maximize(cp.sum(alpha) - 0.5 * cp.quad_form(alpha, Q))
    cp.Problem(objective, [alpha >= 0, alpha <= problem.C, y @ alpha == 0]).solve(solver=solver)


def chunking() -> None:
    table = Table("Chunking beside the one-piece `quad_form` dual, RBF, 2,000 rows")
    for name, data, gamma in [
        ("moons", cases.moons(2000), 1.0),
        ("clusters, 20 features", cases.clusters(2000, 20), 0.05),
    ]:
        problem = sq.Problem(*data, kernel=sq.RBF(gamma))
        times, solution = race(
            ours=partial(sq.solve, problem, "chunking"),
            Clarabel=partial(one_piece, problem, "CLARABEL"),
            **{"default solver": partial(one_piece, problem, None)},
        )
        require_accurate([solution], 1e-8)
        table.add(f"{name}, {len(solution.support)} support vectors", times)
    table.close()


def separately(problem: sq.Problem, Cs: np.ndarray) -> list[sq.Solution]:
    return [sq.solve(problem.replace(C=C)) for C in Cs]


def path() -> None:
    table, Cs = Table("`path` over 50 values of C, 0.01 to 100"), np.geomspace(0.01, 100, 50)
    for name, data, kernel in [
        ("two Gaussians, 400 × 2, linear", sq.datasets.two_gaussians(), sq.Linear()),
        ("moons, 2,000 × 2, RBF", cases.moons(2000), sq.RBF(1.0)),
        ("clusters, 2,000 × 20, RBF", cases.clusters(2000, 20), sq.RBF(0.05)),
        ("clusters, 2,000 × 20, linear", cases.clusters(2000, 20), sq.Linear()),
    ]:
        problem = sq.Problem(*data, kernel=kernel)
        times, solutions = race(
            ours=partial(sq.path, problem, C=Cs), **{"50 solves": partial(separately, problem, Cs)}
        )
        require_accurate(solutions, 1e-8)
        table.add(name, times)
    table.close()


def draw(solution: sq.Solution) -> None:
    figure = Figure()
    sq.plot(solution, ax=figure.subplots())
    figure.savefig(io.BytesIO(), format="png")


def plotting() -> None:
    print("\n### The decision plot, drawn and saved as PNG\n")
    for n in (200, 20_000):
        solution = sq.solve(sq.Problem(*cases.moons(n), kernel=sq.RBF(1.0)))
        print(f"- {n:,} points: {seconds(race(ours=partial(draw, solution))[0]['ours'])}")
