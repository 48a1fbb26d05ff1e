"""The `svm-qp` command.

`commands` and `options` declare it, and import nothing heavy so that `--help` is instant.
Each command's work is in a module that loads only when the command runs.
"""

from collections.abc import Sequence

from svm_qp.cli.commands import app


def main(args: Sequence[str] | None = None) -> None:
    """Run a command, by default the one in `sys.argv`, and exit with its status."""
    app(args, prog_name="svm-qp")
