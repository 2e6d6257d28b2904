"""Generates the source of the Python package's step functions, formatted as ruff would format it."""

import json
import textwrap

from schemas import Parameter, Step

WIDTH = 110

HEADER = '''\
# Written by docs/generator/steps.py from the schemas in src/steps. Change those, and run it again.
"""A function for each step, which gives a pipeline of that step alone."""

from os import PathLike
from typing import Literal

from numpy.typing import ArrayLike

from ._pipeline import Pipeline, step
'''

TYPES = {
    "number": "float",
    "per_channel": "ArrayLike",
    "list": "ArrayLike",
    "matrix": "ArrayLike",
    "kernel": "ArrayLike | PathLike[str]",
    "size": "int | tuple[int, int] | list[int]",
}


def declaration(parameter: Parameter) -> str:
    types = [TYPES[parameter["kind"]]] if parameter["kind"] != "choice" else []
    if parameter["choices"]:
        types.append(f"Literal{json.dumps(parameter['choices'])}")
    default = parameter["default"]
    # A level defaults to None: under units="stored", passing its default as a number would change its
    # meaning.
    if parameter["level"] and default not in (None, "0"):
        return f"{parameter['name']}: {' | '.join(types)} | None = None"
    value = (
        "" if default is None else f" = {json.dumps(default) if default in parameter['choices'] else default}"
    )
    return f"{parameter['name']}: {' | '.join(types)}{value}"


def bracketed_list(start: str, items: list[str], end: str, indent: str = "") -> str:
    line = f"{indent}{start}{', '.join(items)}{end}"
    if len(line) <= WIDTH:
        return line
    return "\n".join([indent + start, *(f"{indent}    {item}," for item in items), indent + end])


def docstring(step: Step) -> str:
    def wrapped(text: str, hanging: str = "") -> str:
        return textwrap.fill(text, WIDTH - 3, initial_indent="    ", subsequent_indent="    " + hanging)

    summary = wrapped('"""' + step["help"])
    lines = [
        wrapped(f"{each['name']}: {each['accepts']}; {each['help']}", "    ") for each in step["parameters"]
    ]
    if not lines and "\n" not in summary:
        return summary + '"""'
    return "\n".join([summary, *([""] if lines else []), *lines, '    """'])


def function(step: Step) -> str:
    name, parameters = step["name"], step["parameters"]
    arguments = [json.dumps(name), *(f"{each['name']}={each['name']}" for each in parameters)]
    return "\n".join(
        [
            bracketed_list(f"def {name}(", [declaration(each) for each in parameters], ") -> Pipeline:"),
            docstring(step),
            bracketed_list("return step(", arguments, ")", "    "),
        ]
    )


def module(steps: list[Step]) -> str:
    names = bracketed_list("__all__ = [", [json.dumps(step["name"]) for step in steps], "]")
    return "\n\n\n".join([f"{HEADER}\n{names}", *map(function, steps)]) + "\n"
