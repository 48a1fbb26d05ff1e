"""The playground: Python computes each scene, and the page in page/ only draws it."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from svm_qp.errors import SVMError

PAGE = Path(__file__).with_name("page")


def require_extra(library: str) -> None:
    if find_spec(library) is None:
        raise SVMError(
            f"The playground needs {library}, which is not installed. "
            'In the svm_qp checkout, run: pip install ".[playground]"'
        )
