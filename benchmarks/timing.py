"""Time contenders in turn, check our answers, and print Markdown tables."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import pairwise_kernels

import svm_qp as sq

PATIENCE = 3.0  # seconds; a contender slower than this is run once


def race(**contenders: Callable[[], Any]) -> tuple[dict[str, float], Any]:
    """Each one's median time over runs taken in turn, and the result of the one called `ours`.

    The first run is a warm-up, and is dropped unless it was too slow to repeat.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    results = {}

    def once(name: str) -> float:
        start = time.perf_counter()
        results[name] = contenders[name]()
        return time.perf_counter() - start

    first = {name: once(name) for name in contenders}
    again = [name for name in contenders if first[name] < PATIENCE or name == "ours"]
    for _ in range(3):
        for name in again:
            time.sleep(0.2)  # lets the last contender's idle threads stop spinning
            burst = [once(name)]
            while sum(burst) < 0.1 and len(burst) < 50:
                burst.append(once(name))
            times[name] += burst
    medians = {name: statistics.median(times[name] or [first[name]]) for name in contenders}
    return medians, results.get("ours")


def kkt_violation(solution: sq.Solution) -> float:
    """Recomputed in float64 with scikit-learn's kernels, so none of our code is trusted."""
    problem, alpha, support = solution.problem, solution.alpha, solution.support
    X, y, C = problem.X, problem.y, problem.upper
    metric, beta = type(problem.kernel).__name__.lower(), (alpha * y)[support]
    blocks = (
        pairwise_kernels(X[at : at + 500], X[support], metric, **vars(problem.kernel))
        for at in range(0, len(y), 500)
    )
    E = np.concatenate([K @ beta for K in blocks]) - y
    rise, fall = np.where(y > 0, alpha < C, alpha > 0), np.where(y > 0, alpha > 0, alpha < C)
    return float(E[fall].max() - E[rise].min())


def require_accurate(solutions: Iterable[sq.Solution], tol: float) -> None:
    worst = max(map(kkt_violation, solutions))
    if not worst <= tol:
        raise SystemExit(f"Our KKT violation is {worst:g}, above {tol:g}: the timing is void.")


def seconds(value: float) -> str:
    return f"{value:.3g} s" if value >= 1 else f"{value * 1e3:.3g} ms"


class Table:
    """Prints each row as it is measured, and the geometric mean of the ratios at the end."""

    def __init__(self, title: str) -> None:
        self.ratios: list[float] = []
        print(f"\n### {title}\n")

    def add(self, case: str, times: dict[str, float], aside: tuple[str, ...] = ()) -> None:
        """The ratio is the fastest peer's time over ours. Those set `aside` are only shown."""
        peers = [name for name in times if name != "ours"]
        if not self.ratios:
            print(f"| case | svm_qp | {' | '.join(peers)} | ratio |")
            print("|---" * (len(peers) + 3) + "|")
        self.ratios.append(min(times[p] for p in peers if p not in aside) / times["ours"])
        cells = " | ".join(seconds(times[name]) for name in ("ours", *peers))
        print(f"| {case} | {cells} | {self.ratios[-1]:.1f}x |", flush=True)

    def close(self) -> None:
        if len(self.ratios) > 1:
            mean = statistics.geometric_mean(self.ratios)
            print(f"\nGeometric mean {mean:.1f}x, lowest {min(self.ratios):.1f}x.")
