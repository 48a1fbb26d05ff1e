"""Weak duality at work: the dual rises, the primal falls, and the optimum is caught between."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svm_qp.errors import DataError
from svm_qp.plots.panel import two_panels
from svm_qp.plots.style import DASHED, DOTTED, GREY, colour, key, marker, plain
from svm_qp.plots.subjects import setting
from svm_qp.report import count
from svm_qp.teaching.tracing import Trace


def convergence(traces: Any, ax: Any = None, *, legend: bool = True) -> Axes:
    """Primal and dual values, and their gap, for a trace, a list of them or a {name: trace}."""
    named = _named(traces)
    values, gaps = two_panels(ax)
    lengths = [trace[-1].number for _, trace in named]
    convex = all(trace.problem.convex is not False for _, trace in named)
    for k, (name, trace) in enumerate(named):
        number, dual, primal, violation = np.array(
            [(step.number, step.dual, step.primal, step.kkt_violation) for step in trace]
        ).T
        look = {"color": colour(k), "lw": 2.4 * values.scale, "marker": marker(k)}
        look |= {"ms": 7 * values.scale, "markevery": 1 if len(trace) <= 25 else [-1]}
        values.ax.plot(number, dual, gid=f"dual {k}", **look)
        if convex:
            thin = look | {"lw": 1.4 * values.scale, "mfc": "white"}
            values.ax.plot(number, primal, ls=DASHED, gid=f"primal {k}", **thin)
            if len(named) == 1:
                values.ax.fill_between(number, dual, primal, color=colour(k), alpha=0.1, lw=0)
        # Below rounding error a gap is noise, and it may be zero, which a log scale cannot show.
        floor = 1e-15 * (abs(dual[-1]) if convex else 1.0)
        gaps.ax.plot(number, np.maximum(primal - dual if convex else violation, floor), **look)
        sample = key(marker(k), colour(k), ls="-", lw=2.4, ms=7)
        gaps.keys.append((sample, f"{name}, {count(trace.total, 'step')}"))
        if np.isinf(primal).any() and convex:
            values.notes[:] = ["The primal is infinite until f separates the classes."]

    first = named[0][1]
    same = all(trace.problem is first.problem for _, trace in named)
    values.keys += [(key("", GREY, lw=1.4, ls=DASHED), "primal")] * convex
    values.keys.append((key("", GREY, lw=2.4), "dual"))
    ends = [trace.solution.certificate.dual for _, trace in named]
    if convex:
        ends_seen = [trace[-1].primal for _, trace in named if np.isfinite(trace[-1].primal)]
        values.ax.set_ylim(0, max(2.5 * max(ends), 1.2 * max(ends_seen, default=0)))
        optima = [trace.solution for _, trace in named if trace.solution.certificate.optimal]
        for optimum in optima:
            values.ax.axhline(optimum.objective, color=GREY, ls=DOTTED, lw=1.5, zorder=1)
        values.keys += [(key("", GREY, ls=DOTTED), "optimum")] * bool(optima)
    else:
        values.notes.append("The dual is not convex, so the primal bounds nothing.")
    gaps.ax.set_yscale("log")
    for panel in values, gaps:
        if max(lengths) > 10 * min(lengths) or max(lengths) > 300:
            panel.ax.set_xscale("log")
        else:
            panel.whole_numbers("x")
    gaps.ax.grid(color="#E8E8E8")
    what = ("The duality gap", "primal − dual") if convex else ("The KKT violation", "violation")
    gaps.finish(what[0], "step", what[1], legend)
    title = setting(first.problem) if same else "The objective"
    return values.finish(title, "step", "objective", legend)


def _named(traces: Any) -> list[tuple[str, Trace]]:
    if isinstance(traces, Mapping):
        named = list(traces.items())
    else:
        listed = traces if isinstance(traces, list | tuple) else [traces]
        named = [(getattr(trace, "method", ""), trace) for trace in listed]
    if not named or not all(isinstance(trace, Trace) and len(trace) for _, trace in named):
        raise DataError("This picture needs traces with steps in them, as sq.trace(problem) gives.")
    return [(plain(name), trace) for name, trace in named]
