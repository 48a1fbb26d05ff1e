"""Public files, as their mirrors hold them, against readers that are told each one's form."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import loadmat
from sklearn.datasets import load_svmlight_file

from svm_qp.datasets import read_dataset


@pytest.mark.parametrize(
    "name", ["a1a", "a9a", "w8a", "mushrooms", "heart_scale", "svmguide1", "svmguide1.t"]
)
def test_libsvm_files(shared, name):
    data, (X, y) = read_dataset(shared / "data" / name), load_svmlight_file(shared / "data" / name)
    assert np.array_equal(data.X, X.toarray())
    assert_array_equal(data.y, y)
    assert not data.remarks


@pytest.mark.parametrize(
    ("name", "separator", "header", "label"),
    [
        ("magic04.data", ",", 0, -1),
        ("spambase.data", None, 0, -1),
        ("letter-recognition.data", ",", 0, 0),
        ("iris.data", ",", 0, -1),
        ("winequality-red.csv", ";", 1, -1),
        ("sonar.csv", ",", 0, -1),
        ("testSet.txt", None, 0, -1),
        ("testSetRBF.txt", None, 0, -1),
        ("mixture.txt", ",", 1, -1),
    ],
)
def test_tables_of_numbers(shared, name, separator, header, label):
    lines = (shared / "data" / name).read_text().strip().splitlines()
    cells = np.array([line.split(separator) for line in lines[header:]])
    data, y = read_dataset(shared / "data" / name, label), cells[:, label]
    assert_allclose(data.X, np.delete(cells, label, axis=1).astype(float), rtol=1e-15)
    assert_array_equal(data.y, y if data.y.dtype.kind == "U" else y.astype(float))
    assert not data.remarks


@pytest.mark.parametrize("name", ["ex6data1.mat", "ex6data2.mat", "ex6data3.mat"])
def test_matlab_files(shared, name):
    data, variables = read_dataset(shared / "data" / name), loadmat(shared / "data" / name)
    assert_array_equal(data.X, variables["X"])
    assert_array_equal(data.y, variables["y"].ravel())


def test_penguins(shared):
    data = read_dataset(shared / "data" / "penguins.csv", "species")
    assert (data.X.shape, len(data.left_out)) == ((333, 10), 11)
    assert data.X[0].tolist() == [0, 0, 1, 39.1, 18.7, 181, 3750, 0, 1, 2007]


def test_social_network_ads(shared):
    data = read_dataset(shared / "data" / "Social_Network_Ads.csv")
    assert data.feature_names == ("Gender=Female", "Gender=Male", "Age", "EstimatedSalary")
    assert (data.X.shape, data.X[0].tolist()) == ((400, 4), [0, 1, 19, 19000])
