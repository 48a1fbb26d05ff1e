"""The built-in data sets. Each function gives `X, y`, fresh arrays that the caller may change."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_qp.errors import DataError

Data = tuple[NDArray[np.float64], NDArray[Any]]

IRIS_FEATURES = ("sepal_length", "sepal_width", "petal_length", "petal_width")
_MODULUS = 2**31 - 1


def toy() -> Data:
    """Eight points on two lines. The hard margin is w = (0, 2), b = −2."""
    X = np.array([(x1, x2) for x2 in (1.5, 0.5) for x1 in (1.0, 2.0, 3.0, 4.0)])
    return X, np.repeat([1, -1], 4)


def xor() -> Data:
    """The four corners (±1, ±1), labelled +1 where the signs differ. No line separates them."""
    X = np.array([(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)])
    return X, np.array([-1, 1, 1, -1])


def two_gaussians(seed: int = 50) -> Data:
    """200 points of class +1 around (0, 0), then 200 of class −1 around (1.2, 1.2).

    These are the points of Example 2.4.1 in Theodoridis, Pikrakis, Koutroumbas and Cavouras,
    *Introduction to Pattern Recognition: A MATLAB Approach*: seed 50 gives the book's training
    set and seed 100 its test set. The covariance is 0.2·I.
    """
    if not isinstance(seed, Integral) or not 0 <= seed < _MODULUS:
        raise DataError(f"seed must be a whole number from 0 to {_MODULUS - 1}, not {seed!r}.")
    draws = np.fromiter(matlab_normals(int(seed)), float, count=800)
    # MATLAB fills each class's 200×2 matrix column by column.
    X = math.sqrt(0.2) * draws.reshape(2, 2, 200).transpose(0, 2, 1).reshape(400, 2)
    X[200:] += 1.2
    return X, np.repeat([1, -1], 200)


def matlab_normals(seed: int) -> Iterator[float]:
    """The numbers that MATLAB's `randn` gives after `randn('seed', seed)`."""
    state = seed * 65536 or 1144108930  # a state of 0 would stay 0

    def uniform() -> float:
        nonlocal state
        state = 16807 * state % _MODULUS
        return state / _MODULUS

    while True:  # Marsaglia's polar method, keeping one value of each pair
        a, c = 2 * uniform() - 1, 2 * uniform() - 1
        r = a * a + c * c
        if r <= 1:
            yield a * math.sqrt(-2 * math.log(r) / r)


def iris() -> Data:
    """Fisher's 150 irises: sepal and petal length and width in cm, labelled by species."""
    from sklearn.datasets import load_iris

    flowers = load_iris()
    return flowers.data, flowers.target_names[flowers.target]


def moons(n: int = 200, noise: float = 0.15, seed: int = 0) -> Data:
    """Two interleaved half circles, the upper one −1. `noise` is a standard deviation."""
    y = _two_halves(n)
    t = np.concatenate([np.linspace(0, np.pi, np.sum(y == label)) for label in (-1, 1)])
    X = np.column_stack([np.cos(t), np.sin(t)])
    X[y == 1] = (1, 0.5) - X[y == 1]
    return _jitter(X, noise, seed), y


def circles(n: int = 200, noise: float = 0.08, seed: int = 0) -> Data:
    """A ring of radius 1 (−1) around one of radius 0.5 (+1). `noise` is a standard deviation."""
    y = _two_halves(n)
    t = np.concatenate(
        [np.linspace(0, 2 * np.pi, np.sum(y == label), endpoint=False) for label in (-1, 1)]
    )
    X = np.column_stack([np.cos(t), np.sin(t)])
    X[y == 1] *= 0.5
    return _jitter(X, noise, seed), y


def _two_halves(n: int) -> NDArray[np.int64]:
    if not isinstance(n, Integral) or n < 2:
        raise DataError(f"n must be a whole number of rows, 2 or more, not {n!r}.")
    return np.repeat([-1, 1], [n // 2, n - n // 2])


def _jitter(X: NDArray[np.float64], noise: float, seed: int) -> NDArray[np.float64]:
    if not 0 <= noise < math.inf:
        raise DataError(f"noise must be 0 or a positive number, not {noise!r}.")
    return X + noise * np.random.default_rng(seed).standard_normal(X.shape)


BUILT_IN: dict[str, Callable[..., Data]] = {
    function.__name__: function for function in (toy, two_gaussians, iris, xor, moons, circles)
}
