from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn import svm
from sklearn.preprocessing import StandardScaler

import svm_qp as sq


@pytest.mark.parametrize("method", ["auto", "primal", "dual", "platt"])
def test_the_toy_as_json(run, method):
    found = run(f"fit toy --C inf --method {method} --json").json
    (model,) = found.pop("models")
    assert found == {
        "rows": 8,
        "features": ["x1", "x2"],
        "classes": [-1, 1],
        "training_accuracy": 1,
    }
    assert set(model) == {"objective", "b", "w", "support_vectors", "optimal"}
    assert [*model["w"], model["b"], model["objective"]] == pytest.approx([0, 2, -2, 2], abs=1e-8)
    assert model["optimal"] is True


def test_the_report_says_what_was_used_and_found(run):
    result = run("fit pets.csv")
    for line in (
        "rows 5 used, 1 left out (see line 4)",
        "label kind: cat (2), dog (3)",
        "numbers mass, height",
        "one-hot coat: long, short",
        "Certificate: optimal",
        "Training accuracy: 100 % (5 of 5)",
    ):
        assert line in result.lines
    assert "ignored id: an identifier" in " ".join(result.lines)
    assert "tolerance 1e-08" in result.out
    assert "missing value in 'mass'" in result.err
    assert "Python" not in result.out + result.err


def test_the_confusion_matrix_has_a_line_for_each_true_class(run):
    Path("test.csv").write_text(
        "kind,height,mass,coat\ncat,24,4,short\ncat,60,30,short\ncat,60,31,long\nfox,60,30,long\n"
    )
    assert run("fit pets.csv --test test.csv").lines[-5:] == [
        "Test accuracy: 25 % (1 of 4)",
        "true \\ predicted cat dog",
        "cat 1 2",
        "dog 0 0",
        "fox 0 1",
    ]
    assert run("fit pets.csv --test test.csv --json").json["test_accuracy"] == 0.25


def test_many_classes_list_their_commonest_mistakes(run):
    rows = [f"{k + shift},c{k:02}" for k in range(31) for shift in (-0.1, 0, 0.1)]
    Path("many.csv").write_text("\n".join(["x,kind", *rows, "7,c08"]))
    lines = run("fit many.csv --C 10").lines
    assert "Certificates: 465 of 465 optimal" in lines
    assert lines[-2:] == ["true predicted rows", "c08 c07 1"]


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("", {"kernel": "linear"}),
        ("--kernel RBF", {}),
        ("--kernel rbf --sigma 0.5 -C 3", {"gamma": 2, "C": 3}),
        (
            "--kernel polynomial --degree 2 --gamma 0.5 --coef0 1",
            {"kernel": "poly", "degree": 2, "gamma": 0.5, "coef0": 1},
        ),
    ],
)
def test_options_mean_what_they_do_in_scikit_learn(run, typed, options):
    X, y = sq.datasets.moons()
    X = StandardScaler().fit_transform(X)
    theirs = svm.SVC(tol=1e-10, **options).fit(X, y)
    found = run(f"fit moons --scale standard --json {typed}").json
    assert found["training_accuracy"] == theirs.score(X, y)
    assert found["models"][0]["b"] == pytest.approx(theirs.intercept_[0], abs=1e-4)


def test_scaled_weights_are_also_given_in_the_files_units(run):
    lines = run("fit toy --C inf --scale minmax").lines
    at = lines.index("feature w, scaled w, in the file's units")
    assert lines[at + 1 : at + 4] == ["x1 0 0", "x2 1 2", "(b) 0 -2"]


def test_a_model_that_is_not_proven_says_so(run):
    result = run("fit moons --kernel sigmoid --gamma 2 --coef0 1 --json")
    assert result.json["models"][0]["optimal"] is False
    assert "not convex" in result.err


def test_the_saved_model_opens_as_an_svc(run):
    run("fit iris --kernel rbf --multiclass ovr --scale minmax --save iris.svm")
    X, y = sq.datasets.iris()
    loaded, fresh = (
        sq.load("iris.svm"),
        sq.SVC(multiclass="ovr", scale="minmax", tol=1e-8).fit(X, y),
    )
    assert loaded.get_params() == fresh.get_params()
    assert loaded.schema_.label.name == "species"
    assert np.array_equal(loaded.decision_function(X), fresh.decision_function(X))


def test_pictures(run):
    run("fit iris --kernel rbf --plot iris.PNG")
    assert np.asarray(Image.open("iris.PNG")).std() > 10
    run("fit pets.csv --features mass,height --scale standard --plot pets.svg")
    assert "<!-- height -->" in Path("pets.svg").read_text()


def test_labels_stay_text_in_the_terminal(run):
    Path("odd.csv").write_text("x,kind\n0,[bold]<b>\n1,[bold]<b>\n5,\x1b[2J$x$\n6,\x1b[2J$x$\n")
    result = run("fit odd.csv --plot odd.png")
    assert "[bold]<b> 0 2" in result.lines
    assert "\x1b" not in result.out + result.err


@pytest.mark.parametrize(
    ("options", "accuracy"),
    [
        ("--gamma 0.25", 0.66925),
        # The guide's 96.15 % is LIBSVM at 1e-3. At 1e-10 it too gets one more row wrong.
        ("--gamma 0.25 --scale minmax", 0.96125),
        ("--gamma 2 --C 2 --scale minmax", 0.96875),
    ],
)
def test_the_practical_guides_accuracies(run, shared, options, accuracy):
    file = (shared / "data" / "svmguide1").as_posix()
    found = run(f"fit '{file}' --test '{file}.t' --kernel rbf {options} --json").json
    assert found["test_accuracy"] == pytest.approx(accuracy, abs=1e-12)


def test_unscaled_salaries(run, shared):
    file = (shared / "data" / "Social_Network_Ads.csv").as_posix()
    (model,) = run(f"fit '{file}' --features Age,EstimatedSalary --json").json["models"]
    assert model["objective"] == pytest.approx(151.81204048667, rel=1e-9)
    assert model["w"] == pytest.approx([0.17326733, 2.9702970e-5], rel=1e-6)
