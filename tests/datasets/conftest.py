import itertools

import pytest


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes in a new file, and gives its path."""
    names = (tmp_path / f"file{i}" for i in itertools.count())

    def write(content, encoding="utf-8"):
        path = next(names)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
