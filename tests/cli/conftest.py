import csv
import io
import json
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

from svm_qp.cli import main

PETS = """id,coat,mass,height,kind
17,short,4.2,24,cat
52,long,21.5,55,dog
23,long,NA,22,cat

48,short,30.0,61,dog
31,long,5.1,25,cat
90,short,12.0,38,dog
"""


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        """The output's lines, with the padding between cells squeezed to one space."""
        return [" ".join(line.split()) for line in self.out.splitlines()]

    def column(self, name):
        return [row[name] for row in csv.DictReader(io.StringIO(self.out))]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Type a command in a folder that holds pets.csv, and require its exit status."""
    monkeypatch.chdir(tmp_path)
    Path("pets.csv").write_text(PETS)

    def run(line, status=0):
        with pytest.raises(SystemExit) as stopped:
            main(shlex.split(line))
        outcome = Outcome(stopped.value.code, *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return run
