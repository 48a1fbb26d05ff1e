import os
from importlib.util import find_spec

import pytest
from playground.driving import chromium, find_chromium


@pytest.fixture(scope="module")
def browser():
    missing = None
    if find_spec("playwright") is None:
        missing = 'playwright is not installed: pip install ".[test]"'
    elif find_chromium() is None:
        missing = "no browser: put chromium on PATH, or its path in SVM_QP_CHROMIUM"
    if missing and os.environ.get("SVM_QP_REQUIRE_BROWSER"):
        pytest.fail(f"SVM_QP_REQUIRE_BROWSER is set, but {missing}", pytrace=False)
    if missing:
        pytest.skip(missing)
    with chromium() as running:
        yield running
