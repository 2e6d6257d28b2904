"""Pipelines as Python values: their text, the functions of the steps, pickling and errors."""

import ast
import copy
import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pixweld as pw
import pytest
from reference import by_command
from support import assert_same, noise, pixweld


def test_text_and_functions_make_the_same_pipeline():
    text = pw.Pipeline("median(3) | exposure(1.5)")
    assert (
        text
        == pw.median(3) | pw.exposure(1.5)
        == pw.median(3) | "exposure(1.5)"
        == "median(3)" | pw.exposure(1.5)
    )
    assert text != pw.median(3)
    assert len({text, pw.Pipeline(str(text)), pw.Pipeline(text), eval(repr(text), vars(pw))}) == 1


def test_every_step_has_a_function_with_its_schema():
    for step in json.loads(pixweld("steps", "--json").stdout):
        function = getattr(pw, step["name"])
        assert list(inspect.signature(function).parameters) == [each["name"] for each in step["parameters"]]
        words = {
            node.id: node.id for node in ast.walk(ast.parse(step["example"])) if isinstance(node, ast.Name)
        }
        assert eval(step["example"], words | {step["name"]: function}) == pw.Pipeline(step["example"])


def test_arguments_may_be_arrays_and_paths():
    kernel = noise((3, 4), "f4")
    path = Path("it's | a kernel.txt")
    np.savetxt(path, kernel)
    assert pw.convolve(kernel) == pw.convolve(kernel.tolist()) == pw.convolve(path) == pw.convolve(str(path))
    assert pw.box((np.int64(3), 5), border="wrap") == pw.Pipeline("box([3, 5], wrap)")
    assert pw.clamp(-np.inf, np.float32(0.5)) == pw.Pipeline("clamp(-inf, 0.5)")
    assert pw.resize(height=9, width=None) == pw.Pipeline("resize(height=9)")


def test_a_string_stays_a_string():
    with pytest.raises(pw.PipelineError, match="must be one of"):
        pw.flip("horizontal') | flip('vertical")
    with pytest.raises(pw.UsageError, match="both kinds of quote"):
        pw.convolve("'\"")
    for wrong in (True, {}, 1j, b"3"):
        with pytest.raises(TypeError, match="a step takes"):
            pw.exposure(wrong)


def test_pickles_need_no_kernel_file():
    np.savetxt("kernel.txt", noise((3, 3), "f8"))
    text, pixels = "convolve('kernel.txt') | gamma(1.1)", noise((9, 11), "f4")
    expected = by_command(text, pixels)
    stored = pickle.dumps(pw.Pipeline(text))
    Path("kernel.txt").unlink()
    assert_same(pickle.loads(stored)(pixels), expected)
    assert copy.deepcopy(pw.gray()) == pw.gray()


def test_a_pickle_of_the_first_release_opens():
    assert pickle.loads(b"cpixweld\nPipeline\n(Vexposure(1.5)\ntR.") == pw.exposure(1.5)
    assert b"_pipeline" not in pickle.dumps(pw.exposure(1.5))


def test_mistakes_are_ordinary_exceptions():
    with pytest.raises(ValueError, match="did you mean 'median'") as caught:
        pw.Pipeline("gray() | medain(3)")
    restored = pickle.loads(pickle.dumps(caught.value))
    assert (type(restored), restored.column, str(restored)) == (pw.PipelineError, 10, str(caught.value))
    for text in ("gray()\0", "\udcff", "é()"):
        with pytest.raises(pw.PipelineError):
            pw.Pipeline(text)
    with pytest.raises(TypeError):
        pw.Pipeline(3)
    with pytest.raises(TypeError):
        pw.gray() | 3


def test_the_version_is_the_commands():
    assert pixweld("--version").stdout == f"pixweld {pw.__version__}\n"
