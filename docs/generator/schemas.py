"""The types of the JSON that `pixweld steps --json` prints."""

from typing import TypedDict


class Parameter(TypedDict):
    name: str
    accepts: str
    default: str | None
    help: str
    kind: str
    choices: list[str]
    level: bool


class Step(TypedDict):
    name: str
    signature: str
    help: str
    example: str
    parameters: list[Parameter]
