"""Convex optimization through support vector machines.

>>> import math, svm_qp as sq
>>> print(sq.solve(sq.Problem(*sq.datasets.toy(), C=math.inf)))  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svm_qp import datasets, formulations, plots
    from svm_qp.certificate import Certificate
    from svm_qp.classifier.estimator import SVC
    from svm_qp.classifier.storage import load, save
    from svm_qp.classifier.tuning import tune
    from svm_qp.errors import (
        ConvergenceError,
        DataError,
        NotConvexError,
        NotSeparableError,
        SVMError,
    )
    from svm_qp.interactive.widget import playground
    from svm_qp.kernels import RBF, Linear, Polynomial, Precomputed, Sigmoid
    from svm_qp.plots import plot
    from svm_qp.problem import Problem
    from svm_qp.solution import Solution
    from svm_qp.solvers import solve
    from svm_qp.teaching.checking import check
    from svm_qp.teaching.comparison import cross_check
    from svm_qp.teaching.paths import path
    from svm_qp.teaching.spectrum import mercer, nearest_psd
    from svm_qp.teaching.tracing import trace

__version__ = "0.1.0"

# Each name's module is imported on first use, which keeps `import svm_qp` instant.
_HOMES = {
    "certificate": ["Certificate"],
    "classifier.estimator": ["SVC"],
    "classifier.storage": ["load", "save"],
    "classifier.tuning": ["tune"],
    "errors": ["ConvergenceError", "DataError", "NotConvexError", "NotSeparableError", "SVMError"],
    "interactive.widget": ["playground"],
    "kernels": ["RBF", "Linear", "Polynomial", "Precomputed", "Sigmoid"],
    "plots": ["plot"],
    "problem": ["Problem"],
    "solution": ["Solution"],
    "solvers": ["solve"],
    "teaching.checking": ["check"],
    "teaching.comparison": ["cross_check"],
    "teaching.paths": ["path"],
    "teaching.spectrum": ["mercer", "nearest_psd"],
    "teaching.tracing": ["trace"],
}
_MODULES = ["datasets", "formulations", "plots"]

__all__ = [
    "RBF", "SVC", "Certificate", "ConvergenceError", "DataError", "Linear", "NotConvexError",
    "NotSeparableError", "Polynomial", "Precomputed", "Problem", "SVMError", "Sigmoid", "Solution",
    "check", "cross_check", "datasets", "formulations", "load", "mercer", "nearest_psd", "path",
    "playground", "plot", "plots", "save", "solve", "trace", "tune",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"svm_qp.{name}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"svm_qp.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'svm_qp' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
