"""Which columns are used, and what their cells mean."""

import warnings

import pytest
from numpy.testing import assert_array_equal

from svm_qp import DataError, datasets
from svm_qp.datasets import DataWarning, limits, read, read_dataset

PEOPLE = "User ID,sex,age,bought\n71,m,20,no\n52,f,30,yes\n93,f,NA,no\n14,m,50,yes\n"


def table(*columns, header="a;y"):
    return header + "\n" + "".join(";".join(map(str, r)) + "\n" for r in zip(*columns, strict=True))


def test_a_data_set_sums_up_what_it_left_out(write):
    data = read_dataset(write(PEOPLE + "35,m,?,no\n"))
    assert repr(data) == "<Dataset: X is 3 × 3, 2 left out>"
    assert data.remarks[-1].endswith("See lines 4, 6.")


def test_a_spreadsheet_with_an_identifier_words_and_a_gap(write):
    data = read_dataset(write(PEOPLE))
    assert data.X.tolist() == [[0, 1, 20], [1, 0, 30], [0, 1, 50]]
    assert data.y.tolist() == ["no", "yes", "yes"]
    assert data.feature_names == ("sex=f", "sex=m", "age")
    assert [str(c) for c in data.schema.columns] == ["sex: one-hot (f, m)", "age: number"]
    assert list(data.ignored) == ["User ID"]
    assert data.left_out == {4: "missing value in 'age'"}


def test_read_warns_once_and_only_with_cause(write):
    with pytest.warns(DataWarning, match="(?s)User ID.*One-hot.*Left out 1 of 4") as caught:
        read(write(PEOPLE))
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        assert read(write("1,2,a\n3,5,b\n"))[0].tolist() == [[1, 2], [3, 5]]


@pytest.mark.parametrize("label", ["sex", " SEX", "2", "-3", 1, -3])
def test_ways_to_choose_the_label(write, label):
    assert read_dataset(write(PEOPLE), label).y.tolist() == ["m", "f", "m"]


@pytest.mark.parametrize("features", [["age", "user_id"], "age, User ID", "3,1", (2, 0)])
def test_features_come_in_the_order_asked_for(write, features):
    assert read_dataset(write(PEOPLE), features=features).X[0].tolist() == [20, 71]


def test_a_gap_in_an_unused_column_costs_no_row(write):
    assert len(read_dataset(write(PEOPLE), ignore="age").y) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "0"}, "count from 1 to 4"),
        ({"label": 4}, "counts from 0 to 3"),
        ({"label": 1.5}, "name or position"),
        ({"label": "buy"}, "no column 'buy'.*'bought'"),
        ({"features": "age,bought"}, "'bought' is the label"),
        ({"ignore": "sex,age"}, "No feature column"),
        ({"decimal": ";"}, "--decimal"),
        ({"n_features": 9}, "for LIBSVM"),
    ],
)
def test_a_bad_choice_is_explained(write, options, message):
    with pytest.raises(DataError, match=message):
        read_dataset(write(PEOPLE), **options)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,200.50", "999.00", "3.25"], [1200.5, 999, 3.25]),
        (["1.200,50", "999,00", "3,25"], [1200.5, 999, 3.25]),
        (["1 200", "999", "1'000'000"], [1200, 999, 1e6]),
        (["1,200", "999", "1,000,000"], [1200, 999, 1e6]),
        (["$5", "-$2.50", "$0"], [5, -2.5, 0]),
        (["5%", "12.5 %", "100%"], [0.05, 0.125, 1]),
        (["1E-3", "+.5", "１２"], [0.001, 0.5, 12]),
    ],
)
def test_numbers_as_people_write_them(write, cells, values):
    assert read_dataset(write(table(cells, "aba"))).X[:, 0].tolist() == values


def test_one_column_settles_the_decimal_mark_for_the_others(write):
    text = table(["3.750", "4.100"], ["39,1", "40,25"], "ab", header="mass;bill;y")
    assert read_dataset(write(text)).X.tolist() == [[3750, 39.1], [4100, 40.25]]


@pytest.mark.parametrize(("decimal", "first"), [(".", 1234), (",", 1.234)])
def test_an_unsettled_decimal_mark_is_asked_for(write, decimal, first):
    path = write(table(["1,234", "5,678"], "ab"))
    with pytest.raises(DataError, match=r"line 2.*'1,234'.*--decimal"):
        read_dataset(path)
    assert read_dataset(path, decimal=decimal).X[0, 0] == first


@pytest.mark.parametrize("typo", ["1.5.", "l.5", "1,5", "1,234", "1_5", "5%", "inf", "2²", "-"])
@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize("header", ["a;y", ""])
def test_a_mistyped_number_is_an_error_with_its_place(write, typo, row, header):
    cells = [1.5, 2.5, 3.5, 4.5]
    cells[row] = typo
    with pytest.raises(DataError, match=f"line {row + 2}, column 1"):
        read_dataset(write(table(cells, "abab", header=header)))


def test_lengths_with_their_unit_are_not_categories(write):
    with pytest.raises(DataError, match="'0 mm' is not a number"):
        read_dataset(write(table([f"{i % 20} mm" for i in range(60)], "ab" * 30)))


def test_categorical_takes_values_as_written(write):
    data = read_dataset(write(table(["10", "2", "3+", "2"], "abab")), categorical="a")
    assert data.feature_names == ("a=2", "a=10", "a=3+")
    data = read_dataset(write(table(["AA", "Aa", "aa", "AA"], "aAaA")), categorical="a,y")
    assert (data.X.shape, data.schema.classes) == ((4, 3), ("A", "a"))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["+1", "-1", "1.0", "-1"], [1, -1, 1, -1]),
        (["0.5", "1.5", "0.5", "1.5"], [0.5, 1.5, 0.5, 1.5]),
        (["yes", "No", " YES", "yes"], ["yes", "No", "yes", "yes"]),
        (["TRUE", "FALSE", "NA", "TRUE"], ["TRUE", "FALSE", "TRUE"]),
        (["+", "-", "+", "-"], ["+", "-", "+", "-"]),
        (["None", "Some", "None", "Some"], ["None", "Some", "None", "Some"]),
        (["=1+1", "$x$", "[bold]", "<b>"], ["=1+1", "$x$", "[bold]", "<b>"]),
        (["é", "e\u0301", "a\x1b", "a"], ["é", "é", "a", "a"]),
    ],
)
def test_labels(write, cells, labels):
    y = read_dataset(write(table([5, 7, 2, 9], cells))).y.tolist()
    assert (y, type(y[0])) == (labels, type(labels[0]))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([i / 7 for i in range(60)], "looks continuous.*--label"),
        ([100 * (i % 25) for i in range(60)], "looks continuous.*--label"),
        ([f"name{i}" for i in range(60)], "differs in nearly every row.*--label"),
        ([0, 1] * 29 + ["l", 0], "line 60, column 2"),
    ],
)
def test_a_column_that_holds_no_classes_is_refused(write, labels, message):
    path = write(table([1, 5, 2] * 20, labels))
    with pytest.raises(DataError, match=message):
        read_dataset(path)
    assert len(read_dataset(path, categorical="y").schema.classes) == len(set(labels))


def test_names_are_not_one_hot_encoded(write):
    with pytest.raises(DataError, match=r"Column 1 \('a'\) is text that differs.*--features"):
        read_dataset(write(table(["Ann", "Bo", "Cy", "Di", "Ed"], "ababa")))


def test_a_stray_label_is_pointed_out(write):
    data = read_dataset(write(table([1, 5] * 10, ["cat", "dog"] * 9 + ["cat", "dgo"])))
    assert "'dgo': see line 21" in data.remarks[0]


def test_one_hot_columns_stay_sparse_where_dense_would_not_fit(write, monkeypatch):
    dense = read_dataset(write(PEOPLE)).X
    monkeypatch.setattr(limits, "DENSE_CELLS", 8)
    assert_array_equal(read_dataset(write(PEOPLE)).X.toarray(), dense)


@pytest.mark.parametrize("name", datasets.BUILT_IN)
def test_a_built_in_name_serves_as_a_file(name):
    data, (X, y) = read_dataset(name), datasets.BUILT_IN[name]()
    assert_array_equal(data.X, X)
    assert_array_equal(data.y, y)
    assert not data.remarks


def test_iris_has_its_real_names():
    data = read_dataset("iris", features="petal_length,petal width")
    assert_array_equal(data.X, datasets.iris()[0][:, 2:])
