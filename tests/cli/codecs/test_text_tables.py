"""Text that is more than numbers: comments, headings, labels, and the tables and grids of other programs."""

from pathlib import Path

import numpy as np
import pytest
from support import assert_same, pixweld, run_numbered

AMBIGUOUS = {
    "0,1,2\n1,2,1\n2,4,2\n1,2,1\n": "header=False",
    "0\t1\n\n1.5\t2.5\n": "header=False",
    "0 1 2\n0.25 0.5 0.25\n": "header=False",
    "0\n0.25\n0.5\n0.25\n": "header=False",
    "Kernel\n0;1;2\n1;2;1\n": "header=False",
    "0,0.5,0.5\n1,0.25,1.0\n": "index=False",
    ",Unnamed: 0,a\n0,0,1.5\n": "index=False",
    ",400,500\n1,0.5,0.25\n": "index=False",
    ",1.0,2.0,\n,3.0,4.0,\n": "na_rep='nan'",
    "a,b,c\n1,2,\n3,4,\n": "cell 3 is empty",
    "a,b,c\n,1,2\n,3,4\n": "cell 1 is empty",
    ",a,b\n0,1,\n1,2,\n": "cell 3 is empty",
    "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9999\n1 -9999\n1 1\n": "ESRI",
    "NCOLS\t2\r\nNROWS\t1\r\n1 2\r\n": "ESRI",
    "north: 2\nsouth: 0\neast: 2\nwest: 0\nrows: 1\ncols: 2\n1 2\n": "GRASS",
    "DSAA\n2 2\n0 1\n0 1\n1 4\n1 2\n3 4\n": "Surfer",
}


def test_what_has_two_readings_is_refused_as_an_image_and_as_a_kernel():
    files = run_numbered("csv", [text.encode() for text in AMBIGUOUS], status=1)
    Path("image.txt").write_text("1\n")
    for file, words in zip(files, AMBIGUOUS.values(), strict=True):
        assert words in (file["error"] or ""), file
        kernel = f"convolve('{file['input']}')"
        assert words in pixweld("run", kernel, "image.txt", "-o", "b.txt", status=2).stderr


def test_an_index_is_no_part_of_a_kernel():
    Path("dot.txt").write_text("0 0 0\n0 1 0\n0 0 0\n")
    rows = "0,1,2,3\n1,4,5,6\n2,7,8,9\n"
    Path("k.csv").write_text(",0,1,2\n" + rows)
    pixweld("run", "convolve('k.csv')", "dot.txt", "-o", "b.txt")
    assert Path("b.txt").read_text() == "1 2 3\n4 5 6\n7 8 9\n"
    Path("k.csv").write_text(rows.replace("0,1", "0,9"))
    assert "index=False" in pixweld("run", "convolve('k.csv')", "dot.txt", "-o", "b.txt", status=2).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 1 2\n1 2 1\n2 4 2\n1 2 1\n", "first row is ambiguous"),
        ("0 1 2\n1 2 1\n", "first row is ambiguous"),
        ("0\n1\n2\n1\n", "first row is ambiguous"),
        (",1,2\n,3,4\n,5,6\n", "column of empty cells is ambiguous"),
        ("1\t2\t\n3\t4\t\n5\t6\t\n", "column of empty cells is ambiguous"),
        (",,\n1,2,3\n4,5,6\n", "row of empty cells is ambiguous"),
        ("0 1 2\n-1 0 1\n-2 -1 0\n", None),
        ("+0 1 2\n1 2 1\n", None),
        ("1,2,1,\n2,4,2,\n1,2,1,\n", None),
    ],
)
def test_a_kernel_of_an_unusual_shape_may_have_been_misread(text, words):
    Path("dot.txt").write_text("1\n")
    Path("k.txt").write_text(text)
    errors = pixweld("run", "convolve('k.txt')", "dot.txt", "-o", "b.txt", status=2 if words else 0).stderr
    assert words in errors if words else errors == ""


def test_a_result_that_counts_from_zero_is_read_back():
    ramp = np.arange(6, dtype="f4").reshape(2, 3)
    np.save("a.npy", ramp)
    pixweld("run", "", "a.npy", "-o", "b.csv")
    assert_same(np.loadtxt("b.csv", "f4", delimiter=","), ramp)
    pixweld("run", "", "b.csv", "-o", "c.npy")
    assert_same(np.load("c.npy"), ramp)


def replace(text, pipeline, status=0):
    path = Path("a.csv" if "," in text else "a.txt")
    path.write_text(text)
    return pixweld("run", pipeline, path, "-o", path, "--in-place", status=status).stderr, path.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "# März\n% second\n1 2 3  # first row\n# between\n4 5 6\n# end\n",
        "\ufeffMärz survey\nx,y z,w\n# units: m\n1,2,3\n",
        ",0,1\n0,1.5,2\n1,3,4\n",
        ',a,b\nNew York,1,2\n"Rome, Lazio",3,4\n',
        '"V1" "V2"\n"1" 1 2\n"2" 3 4\n',
    ],
)
def test_in_place_a_table_keeps_its_form(text):
    assert replace(text, "abs()") == ("", text)


@pytest.mark.parametrize(
    ("text", "pipeline", "result"),
    [
        (",a,b\np,1,2\nq,3,4  # odd\n", "rotate(180)", ",b,a\nq,4,3  # odd\np,2,1\n"),
        ("# a,b,c\n1,2,3  # one\n4,5,6  # two\n", "crop(1, 1, 2, 1)", "# b,c\n5,6  # two\n"),
        (",0,1\n0,1,2\n", "rotate(90)", ",0\n0,1\n1,2\n"),
        ("# rows: 1\n# columns: 2\n1 2\n# end\n", "rotate(90)", "# rows: 2\n# columns: 1\n1\n2\n# end\n"),
    ],
)
def test_notes_follow_their_rows_and_columns(text, pipeline, result):
    assert replace(text, pipeline) == ("", result)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,2\n3,4\n", "names of columns"),
        (",0,1\np,1,2\nq,3,4\n", "labels of rows"),
        ("1 2 # odd\n3 4\n", "comments on single rows"),
        ("# a 2x2 kernel\n1 2\n3 4\n", "states the old size"),
        ("1,2,3\n,,\n4,5,6\n", "rows of empty cells"),
        ("1,2,3,\n4,5,6,\n", "last column is empty"),
    ],
)
def test_a_table_that_would_lose_something_is_left_untouched(text, words):
    errors, result = replace(text, "resize(5, 5)", status=1)
    assert (words in errors, result) == (True, text)


def test_any_other_text_output_is_a_plain_matrix_with_comments():
    Path("a.csv").write_text("Survey\n,a,b\n0,1,2\n1,3,4\n")
    assert pixweld("run", "", "a.csv", "-o", "b.txt").stderr == ""
    assert Path("b.txt").read_text() == "# Survey\n# a b\n1 2\n3 4\n"
    assert "its comments are left out" in pixweld("run", "", "b.txt", "-o", "c.npy").stderr
