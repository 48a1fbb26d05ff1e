"""The options that several commands share, in groups."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option


def option(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text)


DATA = "A CSV, TSV, xlsx, MATLAB or LIBSVM file, or a built-in set"
SETS = "toy, two_gaussians, iris, xor, moons, circles"

File = Annotated[str, Argument(metavar="FILE", help=f"{DATA}: {SETS}.", show_default=False)]
Label = Annotated[
    str | None, option("COLUMN", "The classes: a name, or a position from 1.  [default: the last]")
]
Features = Annotated[str | None, option("A,B", "The columns to use.  [default: all others]")]
KernelName = Annotated[str, option("NAME", "linear, poly, rbf or sigmoid.")]
Scale = Annotated[
    str | None,
    option("HOW", "standard (mean 0, variance 1) or minmax (to [-1, 1]).  [default: none]"),
]
Multiclass = Annotated[
    str, option("SCHEME", "ovo (one against one), ovr (one against the rest) or dag.")
]
Method = Annotated[
    str, option("NAME", "auto, primal, dual, smo, platt, chunking or decomposition.")
]
Tolerance = Annotated[float, option("NUMBER", "The largest KKT violation allowed.")]
Test = Annotated[str | None, option("FILE", "Also score the model on this labelled file.")]
Save = Annotated[str | None, option("MODEL", "Write the model, with its training rows, to a file.")]


@dataclass(frozen=True)
class Columns:
    label: Label = None
    features: Features = None
    ignore: Annotated[str | None, option("A,B", "Columns to leave out.")] = None
    categorical: Annotated[
        str | None, option("A,B", "Columns whose values are categories, even if numbers.")
    ] = None
    n_features: Annotated[
        int | None, option("N", "A LIBSVM file's width.  [default: its highest index]")
    ] = None


@dataclass(frozen=True)
class Spelling:
    encoding: Annotated[str | None, option("NAME", "Such as gbk.  [default: detected]")] = None
    header: Annotated[
        bool | None,
        Option(
            "--header/--no-header", help="Whether a row names the columns.  [default: detected]"
        ),
    ] = None
    decimal: Annotated[str | None, option("MARK", "'.' or ','.  [default: detected]")] = None
    sheet: Annotated[
        str | None, option("NAME", "A workbook's sheet.  [default: the first with a table]")
    ] = None


@dataclass(frozen=True)
class Model:
    kernel: KernelName = "linear"
    C: Annotated[
        str, option("NUMBER", "The price of slack; inf is the hard margin.", "--C", "-C")
    ] = "1"
    gamma: Annotated[
        str | None,
        option("NUMBER", "For rbf, poly and sigmoid.  [default: 1 / (features * variance)]"),
    ] = None
    sigma: Annotated[
        str | None, option("NUMBER", "For rbf, in place of --gamma: gamma = 1 / (2 sigma^2).")
    ] = None
    degree: Annotated[str | None, option("N", "For poly.  [default: 3]")] = None
    coef0: Annotated[str | None, option("NUMBER", "For poly and sigmoid.  [default: 0]")] = None
    scale: Scale = None
    multiclass: Multiclass = "ovo"


@dataclass(frozen=True)
class Grid:
    kernel: KernelName = "rbf"
    C: Annotated[str, option("A,B", "The values of C to try.", "--C", "-C")] = "0.1,1,10,100"
    gamma: Annotated[
        str | None,
        option("A,B", "The values of gamma.  [default for rbf: four that suit the data]"),
    ] = None
    sigma: Annotated[str | None, option("A,B", "For rbf, in place of --gamma.")] = None
    degree: Annotated[str | None, option("A,B", "For poly.  [default: 3]")] = None
    coef0: Annotated[str | None, option("A,B", "For poly and sigmoid.  [default: 0]")] = None
    scale: Scale = None
    multiclass: Multiclass = "ovo"


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group among a command's parameters as one option per field."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(group := parameter.annotation):
            groups[name] = group
            flat += inspect.signature(groups[name]).parameters.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def gather(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in group.__match_args__})
        command(**given)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    gather.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return gather
