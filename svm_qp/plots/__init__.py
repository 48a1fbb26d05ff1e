"""Pictures. Each takes `ax=`, returns its Axes, and neither shows itself nor changes global style."""

from __future__ import annotations

from typing import Any

from svm_qp.plots.boundary import decision, points
from svm_qp.problem import Problem

__all__ = ["decision", "plot", "points"]


def plot(thing: Any, ax: Any = None, **options: Any) -> Any:
    """Draw the picture that suits `thing`."""
    return (points if isinstance(thing, Problem) else decision)(thing, ax, **options)
