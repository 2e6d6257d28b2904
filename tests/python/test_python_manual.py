"""The examples of the Python page print what they say, and satisfy a type checker."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, noise, save

EXAMPLES = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text("utf-8"), re.M | re.S)


def library_of(example):
    return (re.findall(r"^(?:import|from) (torch|dask)", example, re.M) or ["numpy"])[0]


@pytest.mark.parametrize("example", EXAMPLES, ids=library_of)
def test_example(example):
    pytest.importorskip(library_of(example))
    for name in ("field", "coast"):
        save(f"aerials/{name}.tif", noise((480, 640, 3)))
    Path("example.py").write_text(example)
    result = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == re.findall(r"print\(.*  # (.*)", example) != []


def test_types():
    mypy = pytest.importorskip("mypy.api")
    mistakes = 'pw.median(3, shape="round")\npw.gray()(image, chanels_first=True)\ntext: str = clean(image)\n'
    Path("example.py").write_text(EXAMPLES[0] + mistakes)
    report = mypy.run(["--strict", "--cache-dir", str(ROOT / "build/mypy"), "example.py"])[0]
    first = EXAMPLES[0].count("\n") + 1
    assert set(re.findall(r":(\d+): error", report)) == {str(first + n) for n in range(3)}, report
