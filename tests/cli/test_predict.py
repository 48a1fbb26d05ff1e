from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import svm_qp as sq


def test_a_line_for_each_row_with_columns_matched_by_name(run):
    run("fit pets.csv --scale standard --save pets.svm")
    Path("new.csv").write_text(
        "Height;coat;Mass\n60;long;28,5\n23;curly;4\n\n?;short;4\n22;short;3,9\n"
    )
    result = run("predict pets.svm new.csv")
    assert result.out.splitlines() == [
        "line,prediction,note",
        "2,dog,",
        "3,,the category 'curly' in 'coat' was not seen in training",
        "5,,missing value in 'Height'",
        "6,cat,",
    ]
    assert "2 of 4 rows" in result.err


def test_a_file_with_no_usable_row_is_an_error(run):
    run("fit pets.csv --save pets.svm")
    Path("new.csv").write_text("coat,mass,height\ncurly,4,23\n")
    assert "No row can be predicted" in run("predict pets.svm new.csv", status=1).err


@pytest.mark.parametrize("multiclass", ["ovo", "ovr", "dag"])
def test_each_scheme_predicts_as_in_python(run, multiclass):
    run(f"fit iris --multiclass {multiclass} --scale minmax --save iris.svm")
    X = np.random.default_rng(0).uniform(0, 8, (300, 4))
    np.savetxt("new.csv", X, delimiter=",")
    predicted = run("predict iris.svm new.csv").column("prediction")
    assert predicted == sq.load("iris.svm").predict(X).tolist()
    assert len(set(predicted)) == 3


@pytest.mark.parametrize("kernel", ["linear", "rbf --gamma 0.5", "poly --gamma 1"])
def test_libsvm_features_that_training_never_saw(run, kernel):
    """The answer must be that of a model which was wide enough from the start."""
    Path("train").write_text("+1 1:1 2:1\n+1 1:2 2:1\n-1 1:-1\n-1 2:-1\n-1\n")
    Path("new").write_text("+1 1:1 2:1\n+1 1:1 2:1 4:3\n-1 3:0.5\n")
    run(f"fit train --kernel {kernel} --C 10 --scale standard --save narrow.svm")
    run(f"fit train --kernel {kernel} --C 10 --scale standard --n-features 4 --save wide.svm")
    narrow, wide = (run(f"predict {name}.svm new --values") for name in ("narrow", "wide"))
    values = [np.array(result.column("f: 1 against -1"), float) for result in (narrow, wide)]
    assert values[0] == pytest.approx(values[1], abs=1e-7)
    assert narrow.column("prediction") == wide.column("prediction")


def test_models_that_were_saved_in_python(run):
    X, y = sq.datasets.toy()
    sq.save(sq.solve(sq.Problem(X, y, C=10)), "plain.svm")
    sq.save(sq.SVC(kernel="linear", C=10).fit(pd.DataFrame(X, columns=["u", "v"]), y), "named.svm")
    Path("plain.csv").write_text("0,2\n3,0.25\n")
    Path("named.csv").write_text("v,u\n2,0\n0.25,3\n")
    for name in ("plain", "named"):
        result = run(f"predict {name}.svm {name}.csv --values")
        assert result.column("prediction") == ["1", "-1"]
        assert np.array(result.column("f: 1 against -1"), float) == pytest.approx([2, -1.5])


def test_labels_stay_text_in_a_spreadsheet(run):
    labels = ["=1+1", "@SUM(A1)", "-a", "x,y", "猫"]
    rows = [f'{10 * k + j},"{label}"' for k, label in enumerate(labels) for j in range(3)]
    Path("odd.csv").write_text("\n".join(["x,kind", *rows]), encoding="utf-8")
    run("fit odd.csv --save odd.svm")
    predicted = run("predict odd.svm odd.csv").column("prediction")
    assert predicted[::3] == ["'=1+1", "'@SUM(A1)", "'-a", "x,y", "猫"]
