"""Built-in data sets, and the reading of users' files."""

from svm_qp.datasets.builtin import BUILT_IN, circles, iris, moons, toy, two_gaussians, xor

__all__ = ["BUILT_IN", "circles", "iris", "moons", "toy", "two_gaussians", "xor"]
