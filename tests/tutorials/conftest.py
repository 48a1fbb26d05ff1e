"""Make tutorials/feedback importable, and tutorials/build.py too, as `course`."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "tutorials"
sys.path.append(str(FOLDER))

spec = spec_from_file_location("course", FOLDER / "build.py")  # `build` is a packaging tool's name
sys.modules["course"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["course"])
