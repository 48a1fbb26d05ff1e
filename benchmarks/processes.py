"""What only a whole process can show: start-up time and peak memory. Linux or macOS."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import Table, race, seconds

TOY_SCRIPT = """
from sklearn.svm import SVC
X = [[x, height] for height in (1.5, 0.5) for x in (1, 2, 3, 4)]
print(SVC(kernel="linear").fit(X, [1] * 4 + [-1] * 4).coef_)
"""
MEASURED = """
import resource, sys, time, cases, svm_qp as sq
X, y = cases.{data}
sq.SVC().fit(X[:2000], y[:2000])
start = time.perf_counter()
assert ({fit}).certificate.optimal
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(time.perf_counter() - start, peak)
"""
FIRST_FIT = "import svm_qp as sq; sq.solve(sq.Problem(*sq.datasets.moons(), kernel=sq.RBF(1)))"


def python(*arguments: str, **environment: str) -> str:
    command, folder = [sys.executable, *arguments], Path(__file__).parent
    return subprocess.check_output(command, text=True, cwd=folder, env=os.environ | environment)


def without_cache(*arguments: str) -> None:
    with tempfile.TemporaryDirectory() as empty:
        python(*arguments, NUMBA_CACHE_DIR=empty)


def start_up() -> None:
    table = Table("Whole processes, beside a script that imports scikit-learn and fits the toy")
    toy = ("-m", "svm_qp", "fit", "toy")
    for name, run in [
        ("`svm-qp fit toy`", partial(python, *toy)),
        ("the same with nothing compiled yet", partial(without_cache, *toy)),
        ("`svm-qp --help`", partial(python, "-m", "svm_qp", "--help")),
        ("a script that solves 200 moons", partial(python, "-c", FIRST_FIT)),
        ("the same with nothing compiled yet", partial(without_cache, "-c", FIRST_FIT)),
    ]:
        table.add(name, race(ours=run, script=partial(python, "-c", TOY_SCRIPT))[0])


def memory() -> None:
    print("\n### Large problems, one run each\n\n| case | time | peak memory |\n|---|---|---|")
    for name, data, fit in [
        ("`SVC`, RBF, 200,000 × 20", "clusters(200_000, 20)", "sq.SVC().fit(X, y).solutions_[0]"),
        (
            "chunking, RBF, 20,000 moons",
            "moons(20_000)",
            "sq.solve(sq.Problem(X, y, kernel=sq.RBF(1)), 'chunking')",
        ),
    ]:
        time, peak = map(float, python("-c", MEASURED.format(data=data, fit=fit)).split())
        print(f"| {name} | {seconds(time)} | {peak / 1e6:.0f} MB |", flush=True)
