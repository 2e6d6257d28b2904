"""A text matrix keeps its digits, its separator and its decimal mark."""

from pathlib import Path

import numpy as np
import pytest
from support import assert_same, noise, pixweld


@pytest.mark.parametrize(
    "cell",
    ["500000.123456", "16777217", "1e-60", "123456790", "10000000000000001", "0,123456789", "1.23456789D+00"],
)
def test_digits_that_arithmetic_would_round_are_a_loss_in_place(cell):
    text = f"1\t2\n3\t{cell}\n"
    Path("a.txt").write_text(text)
    errors = pixweld("run", "abs()", "a.txt", "--in-place", status=1).stderr
    assert f"line 2: '{cell}' is rounded to float32" in errors
    assert Path("a.txt").read_text() == text
    assert "rounded" in pixweld("run", "abs()", "a.txt", "--in-place", "--allow-loss").stderr


def test_digits_that_float32_holds_are_no_loss():
    floats = noise((40, 40), "u4").view("f4")
    floats[np.isnan(floats)] = np.nan
    matrices = {"a.txt": floats, "b.txt": np.array([[0.1, -0.0, 1e20], [np.inf, 16777216, 1e-7]])}
    for name, matrix in matrices.items():
        np.savetxt(name, matrix)
    Path("c.txt").write_text("0.1 0.100000000000 00120\n123456792 0e-99 .5\n")
    assert pixweld("run", "abs()", *matrices, "c.txt", "--in-place").stderr == ""
    for name, matrix in matrices.items():
        assert_same(np.loadtxt(name, matrix.dtype), abs(matrix))
    assert Path("c.txt").read_text() == "0.1 0.1 120\n123456792 0 0.5\n"


DIALECTS = {
    "a.csv": "a;b;c\n1;2;3\n4;5,5;6\n",
    "b.txt": "a\tb c\td\n1\t2\t3\n4\t5\t6\n",
    "c.txt": "a,b,c\n1,2,3\n4,5,6\n",
    "d.csv": ";a;b\nx;1;2\ny;3;4\n",
    "e.tsv": "1\t2,5\n3\t4\n",
    "f.csv": "1 2.5\n3 4\n",
    "g.csv": "sep=;\n1;2.5\n3;4\n",
    "h.csv": '1,"2,5",3\n4,5,6\n',
    "i.csv": "0, 25\n0, 5\n",
    "j.tsv": "\ta b\tc\nRome\t1\t2\nNew York\t3\t4\n",
    "k.tsv": "+0\t1\n2\t3\n",
    "l.txt": "a long title\n1\t2\t3\n",
    "m.csv": '1\n"2,5"\n',
}


def test_in_place_a_file_keeps_its_separator_and_its_decimal_mark():
    for name, text in DIALECTS.items():
        Path(name).write_text(text)
    assert pixweld("run", "abs()", *DIALECTS, "--in-place").stderr == ""
    assert {name: Path(name).read_text() for name in DIALECTS} == DIALECTS


@pytest.mark.parametrize(
    ("name", "text", "pipeline", "result"),
    [
        ("a.txt", "a\tb c\td\n1\t2\t3\n", "flip(horizontal)", "d\tb c\ta\n3\t2\t1\n"),
        ("a.csv", "1;2\n", "exposure(0.5)", "0,5;1\n"),
        ("a.csv", "4.5;8\n", "exposure(0.25)", "1.1250;2\n"),
        ("a.tsv", "4,5\t8\n", "exposure(0.25)", "1,1250\t2\n"),
        ("a.csv", "1,125;2\n3;4\n", "crop(0, 0, 1, 2)", '"1,1250"\n3\n'),
        ("a.csv", "1.5\n2\n", "rotate(270)", "1.5,2\n"),
        ("a.csv", ";a;b\np;1;2\n", "crop(0, 0, 1, 1)", ";a\np;1\n"),
        ("a.tsv", "1\n2\n", "rotate(270)", "1\t2\n"),
    ],
)
def test_new_numbers_are_written_in_the_files_dialect_and_read_back(name, text, pipeline, result):
    Path(name).write_text(text)
    for steps in [pipeline, ""]:
        assert pixweld("run", steps, name, "--in-place").stderr == ""
        assert Path(name).read_text() == result
