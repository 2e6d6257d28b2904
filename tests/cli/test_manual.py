"""The generated parts of the manual are up to date, and their pictures show something."""

import json
import re
import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from support import PROGRAM, ROOT, SANITIZED, files_in, pixweld

DOCS = ROOT / "docs"
STALE = "run build/venv/bin/python docs/generator/steps.py"


def picture(path):
    return imagecodecs.png_decode(path.read_bytes())


def test_steps_as_json():
    (step,) = json.loads(pixweld("steps", "linear", "--json").stdout)
    assert (step["name"], step["signature"]) == ("linear", "linear(scale, offset=0, units=auto)")
    assert [(each["name"], each["default"]) for each in step["parameters"]] == [
        ("scale", None),
        ("offset", "0"),
        ("units", "auto"),
    ]
    assert pixweld("steps", "liner", "--json", status=2).stdout == ""


def test_the_page_has_every_signature():
    signatures = re.findall(r"^\w+\(.*\)$", pixweld("steps").stdout, re.MULTILINE)
    assert len(signatures) >= 30
    page = (DOCS / "steps.md").read_text(encoding="utf-8")
    assert [signature for signature in signatures if signature not in page] == [], STALE


@pytest.mark.skipif(SANITIZED, reason="the release build checks the manual")
def test_the_page_its_pictures_and_the_python_functions_are_current(tmp_path):
    command = [sys.executable, DOCS / "generator/steps.py", "--program", PROGRAM, "--output", tmp_path]
    subprocess.run([*command, "--module", "steps.py"], check=True, timeout=120)
    assert (ROOT / "bindings/python/pixweld/_steps.py").read_text() == Path("steps.py").read_text(), STALE
    assert (DOCS / "steps.md").read_bytes() == (tmp_path / "steps.md").read_bytes(), STALE
    assert files_in(DOCS / "steps") == files_in("steps"), (
        f"{STALE}, and remove pictures that it does not write"
    )
    for name in files_in("steps"):
        assert np.array_equal(picture(DOCS / "steps" / name), picture(tmp_path / "steps" / name)), (
            f"{name}: {STALE}"
        )


def test_the_chart_of_performance_shows_its_table(tmp_path):
    subprocess.run([sys.executable, DOCS / "generator/performance.py", "--output", tmp_path], check=True)
    chart = (DOCS / "performance.svg").read_text(encoding="utf-8")
    assert chart == (tmp_path / "performance.svg").read_text(encoding="utf-8"), (
        "run docs/generator/performance.py"
    )
    assert ">photo<" in chart


def test_every_example_visibly_changes_its_picture():
    page = (DOCS / "steps.md").read_text(encoding="utf-8")
    pairs = re.findall(r"\((steps/\S+\.png)\).*\((steps/\S+\.png)\)", page)
    assert len(pairs) == page.count("\n## ")
    for names in pairs:
        before, after = (np.atleast_3d(picture(DOCS / name)).astype(int) for name in names)
        assert after.shape[:2] != before.shape[:2] or (abs(after - before) >= 5).mean() > 0.01, names
