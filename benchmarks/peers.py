"""Us beside scikit-learn and scikit-learn-intelex: fitting, predicting and tuning."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import cases
from sklearn import datasets, svm
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from timing import Table, race, require_accurate

import svm_qp as sq

PEERS: dict[str, Any] = {"scikit-learn": partial(svm.SVC, cache_size=2000)}
try:
    from sklearnex.svm import SVC as IntelSVC

    PEERS["intelex"] = partial(IntelSVC, cache_size=2000)
except ImportError:
    print("scikit-learn-intelex is not installed, so scikit-learn is the only peer.")
EVERYONE = {"ours": sq.SVC, **PEERS}
TITLES = {
    "rbf": "RBF fits",
    "linear": "Linear fits",
    "poly": "Polynomial fits, degree 3",
    "classes": "Many classes",
    "wide": "RBF fits with many features, where nearly every row is a support vector",
    "small": "Small fits",
    "fresh": "Shapes that the solver was not tuned on",
}
warnings.filterwarnings("ignore", module="sklearn")  # LIBLINEAR may stop at its iteration limit


def describe(case: cases.Case, X: Any) -> str:
    shown = (f"{name} {value:.3g}" for name, value in case.params.items() if name in ("C", "gamma"))
    return ", ".join([case.name, f"{X.shape[0]:,} × {X.shape[1]:,}", *shown])


def fit(make: Any, X: Any, y: Any, **params: Any) -> Any:
    return make(**params).fit(X, y)


def fitting(group: str, folder: Path | None) -> None:
    table = Table(TITLES[group])
    for case in cases.fits(folder)[group]:
        X, y = case.load()
        runs = {name: partial(fit, make, X, y, **case.params) for name, make in EVERYONE.items()}
        if group == "linear":
            runs["LIBLINEAR"] = partial(
                fit, svm.LinearSVC, X, y, C=case.params.get("C", 1), loss="hinge"
            )
        times, model = race(**runs)
        require_accurate(model.solutions_, 1e-3)
        table.add(describe(case, X), times, aside=("LIBLINEAR",))
    table.close()


def predicting(folder: Path | None) -> None:
    table, groups = Table("Prediction, on the training rows"), cases.fits(folder)
    chosen = [
        case for case in groups["rbf"] if case.name[:5] in ("moons", "spamb", "magic", "mushr")
    ]
    for case in [
        *chosen,
        groups["rbf"][2],
        groups["poly"][0],
        groups["linear"][0],
        *groups["classes"],
    ]:
        X, y = case.load()
        models = {name: fit(make, X, y, **case.params) for name, make in EVERYONE.items()}
        times, _ = race(**{name: partial(model.predict, X) for name, model in models.items()})
        table.add(f"{describe(case, X)}, {case.params.get('kernel', 'rbf')}", times)
    table.close()


def tuning(folder: Path | None) -> None:
    table, folds = (
        Table("`tune` beside `GridSearchCV(n_jobs=2)`, 5 folds"),
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    grid = {"C": [0.1, 1, 10, 100, 1000], "gamma": [0.003, 0.01, 0.03, 0.1]}
    published = {"C": [1, 2, 3, 4, 5], "gamma": [1 / r**2 for r in range(1, 6)]}
    iris = datasets.load_iris(return_X_y=True)
    searches = [
        ("clusters, 3,000 × 20, 5×4 grid", cases.clusters(3000, 20), grid, "ovo"),
        ("iris, 5×5 grid", iris, published, "ovo"),
        ("iris, 5×5 grid, one against the rest", iris, published, "ovr"),
    ]
    if folder is not None and (folder / "svmguide1").exists():
        data = cases.from_file(folder / "svmguide1", "standardised")
        wider = grid | {"gamma": [0.03, 0.1, 0.3, 1]}
        searches.insert(1, ("svmguide1, 3,089 × 4, 5×4 grid", data, wider, "ovo"))
    for name, (X, y), values, scheme in searches:
        runs = {"ours": partial(sq.tune, X, y, **values, multiclass=scheme, cv=folds)}
        for peer, make in PEERS.items():
            model, cells = make(), values
            if scheme == "ovr":
                model = OneVsRestClassifier(model)
                cells = {f"estimator__{key}": value for key, value in values.items()}
            runs[peer] = partial(GridSearchCV(model, cells, cv=folds, n_jobs=2).fit, X, y)
        table.add(name, race(**runs)[0])
    table.close()


def exact(folder: Path | None) -> None:
    table = Table("`solve` at 1e-8 beside the peers at 1e-3")
    sets = [
        ("moons, 5,000 × 2, C 1, gamma 1", cases.moons(5000), 1, 1.0),
        ("clusters, 5,000 × 20, C 10, gamma 0.05", cases.clusters(5000, 20), 10, 0.05),
    ]
    if folder is not None and (folder / "spambase.data").exists():
        data = cases.from_file(folder / "spambase.data", "standardised")
        sets.append(("spambase, 4,601 × 57, C 10, gamma 0.0175", data, 10, 1 / 57))
    for name, (X, y), C, gamma in sets:
        peers = {peer: partial(fit, make, X, y, C=C, gamma=gamma) for peer, make in PEERS.items()}
        times, solution = race(ours=partial(solve, X, y, C, sq.RBF(gamma)), **peers)
        require_accurate([solution], 1e-8)
        table.add(name, times)
    table.close()


def solve(X: Any, y: Any, C: float, kernel: Any) -> sq.Solution:
    return sq.solve(sq.Problem(X, y, C, kernel))
