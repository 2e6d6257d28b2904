"""Writes the manual's page of steps, its pictures and Python's step functions, from pixweld itself."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import imagecodecs
import tifffile
from python_steps import module
from scene import scene
from schemas import Step

DOCS = Path(__file__).resolve().parents[1]
MODULE = DOCS.parent / "bindings/python/pixweld/_steps.py"

# Steps that prepare the scene for a step that would otherwise change nothing, or that expects other input.
PREPARATIONS = {"abs": "linear(2, offset=-1)", "to_rgb": "to_yuv(601, full)"}

INTRODUCTION = """\
<!-- Written by docs/generator/steps.py from the schemas in src/steps. Change those, and run it again. -->

# Steps

`pixweld steps` prints the same descriptions. [Pipelines](pipelines.md) has the rules that steps share: units,
rounding, borders and alpha. Each picture is the example's result on an 8-bit image, so it is clipped at
black and white.
"""


def escaped(text: str) -> str:
    return text.translate({ord(mark): f"\\{mark}" for mark in "*|<"})


def section(step: Step) -> str:
    name = step["name"]
    lines = [f"## {name}", "", f"`{step['signature']}`", "", escaped(step["help"]), ""]
    if step["parameters"]:
        lines += ["| Parameter | Takes | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{each['name']}` | {escaped(each['accepts'])} | {escaped(each['help'])} |"
            for each in step["parameters"]
        ]
        lines += [""]
    prepared = name in PREPARATIONS
    heading = f"Before: `{PREPARATIONS[name]}`" if prepared else "Before"
    before = f"before-{name}" if prepared else "before"
    lines += [
        f"| {heading} | After `{step['example']}` |",
        "|---|---|",
        f"| ![Before {name}](steps/{before}.png) | ![After {name}](steps/{name}.png) |",
    ]
    return "\n".join(lines) + "\n"


def page(steps: list[Step]) -> str:
    contents = " ·\n".join(f"[{step['name']}](#{step['name']})" for step in steps) + "\n"
    return "\n".join([INTRODUCTION, contents, *map(section, steps)])


def pipelines(steps: list[Step]) -> dict[str, str]:
    """Maps each picture's name to the pipeline that makes it from the scene."""
    result = {"before": ""} | {step["name"]: step["example"] for step in steps}
    for name, preparation in PREPARATIONS.items():
        result[f"before-{name}"] = preparation
        result[name] = f"{preparation} | {result[name]}"
    return result


def write_pictures(program: Path, steps: list[Step], folder: Path) -> None:
    pictures = {}
    with tempfile.TemporaryDirectory() as scratch:
        source, result = Path(scratch, "scene.tif"), Path(scratch, "result.tif")
        tifffile.imwrite(source, scene(), photometric="rgb", metadata=None)
        for name, pipeline in pipelines(steps).items():
            subprocess.run(
                [program, "run", pipeline, source, "-o", result, "--type=u8", "--quiet"], check=True
            )
            pictures[folder / f"{name}.png"] = imagecodecs.png_encode(tifffile.imread(result), level=9)
    folder.mkdir(parents=True, exist_ok=True)
    for path, picture in pictures.items():
        path.write_bytes(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", type=Path, default=DOCS.parent / "build/bin/pixweld", help="(build/bin/pixweld)"
    )
    parser.add_argument("--output", type=Path, default=DOCS, help="gets steps.md and steps/ (docs)")
    parser.add_argument("--module", type=Path, default=MODULE, help="(bindings/python/pixweld/_steps.py)")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    if not program.is_file():
        parser.error(f"{program} does not exist: run scripts/build first")
    steps = json.loads(subprocess.check_output([program, "steps", "--json"]))
    write_pictures(program, steps, arguments.output / "steps")
    (arguments.output / "steps.md").write_text(page(steps), encoding="utf-8")
    arguments.module.write_text(module(steps), encoding="utf-8")


if __name__ == "__main__":
    main()
