"""What `cmake --install`, CPack and pip deliver, used from outside the tree."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from previewing import previewing
from support import BUILD, ROOT, assert_same, exposed, load, noise, piped, pixweld, save

HERE = Path(__file__).parent


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def example(page, language):
    return re.search(f"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)[1]


@pytest.fixture(autouse=True)
def aerial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save("aerials/field.tif", noise((64, 80, 3)), byteorder=">")


def check_the_main_job(program, aerial):
    run(program, "run", "exposure(1.5)", "aerials", "-o", "output", "--suffix", "_exposure")
    assert_same(load("output/field_exposure.tif"), exposed(aerial))


def check_the_preview(program):
    with previewing("aerials", program=program) as preview:
        assert b"<canvas" in preview.fetch("GET", f"/?{preview.query}").body


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after the installation, which nothing in it may mind."""
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "second")


def built_with_cmake(prefix, language, sources):
    lists = f"cmake_minimum_required(VERSION 3.25)\nproject(user LANGUAGES {language})\n"
    for name, text in sources.items():
        Path(name).write_text(text)
        lists += example("c.md", "cmake").replace("my_program", Path(name).stem).replace("main.c", name)
    Path("CMakeLists.txt").write_text(lists)
    flags = f"-DCMAKE_{language}_FLAGS=-Wall -Wpedantic -Werror"
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", flags)
    run("cmake", "--build", "build")


def test_the_installed_programs(prefix, aerial):
    check_the_main_job(prefix / "bin/pixweld", aerial)
    check_the_preview(prefix / "bin/pixweld")


def test_the_c_page_with_cmake(prefix, aerial):
    source = example("c.md", "c")
    built_with_cmake(prefix, "C", {"page.c": source})
    assert run("build/page").splitlines() == re.findall(r"printf\(.*/\* (.*) \*/", source) != []
    assert_same(load("output/field_bright.tif"), exposed(aerial))


def test_the_cpp_page_with_cmake(prefix):
    sources = {"page.cpp": example("cpp.md", "cpp"), "errors.cpp": (HERE / "errors.cpp").read_text()}
    built_with_cmake(prefix, "CXX", sources)
    run("build/page")
    pixweld("run", "exposure(1.5) | gray()", "aerials/field.tif", "-o", "expected.tif")
    assert Path("output/field_gray.tif").read_bytes() == Path("expected.tif").read_bytes()
    assert run("build/errors") == f"column 17\nno file in {pixweld('--version').stdout.split()[1]}\n"


def test_c99_with_pkg_config_gives_the_commands_bytes(prefix):
    (description,) = prefix.rglob("pixweld.pc")
    environment = os.environ | {
        "PKG_CONFIG_PATH": description.parent,
        "LD_LIBRARY_PATH": description.parents[1],
    }
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "pixweld", env=environment))
    run(
        "cc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", HERE / "frame.c", *flags, "-o", "frame"
    )
    for text, name, size, target in [
        ("median(3) | exposure(1.5) | sharpen()", "bgra", 37 * 22 * 4, []),
        ("gaussian(1) | resize(width=20)", "nv12", 37 * 22 + 38 * 11, []),
        ("rotate(90) | normalize(0.5, 0.2)", "rgb48", 37 * 22 * 6, ["rgbpf32"]),
    ]:
        data = noise(size).tobytes()
        found = subprocess.check_output(
            ["./frame", text, name, "37", "22", *target], input=data, env=environment
        )
        options = ["--raw", f"{name}:37x22", "--matrix", "709", *(target and ["--raw-out", *target])]
        assert found == piped(text, data, *options)[0]


def test_the_library_is_versioned_and_exports_just_the_headers(prefix):
    (library,) = prefix.rglob("libpixweld.so")
    assert re.search(r"SONAME +libpixweld\.so\.0\n", run("objdump", "-p", library))
    exported = set()
    for line in run("nm", "--dynamic", "--defined-only", "--demangle", library).splitlines():
        name = re.match(r"\w+ \w (?:\w+(?: name)? for )?([^(\[@]*)", line)[1]
        assert name.startswith(("pixweld_", "pixweld::")) or name == "PIXWELD_0", line
        exported.add(name.split("::")[-1].lstrip("~"))
    headers = "".join(path.read_text() for path in (prefix / "include/pixweld").glob("*.h*"))
    marked = re.findall(r"(?<!define )PIXWELD_API [^(;{]*?(operator\W+?|\w+)(?:\(| : )", headers)
    assert exported - {"PIXWELD_0"} == set(marked)


def test_the_headers_of_the_kernel_library_are_installed(prefix):
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc") or pytest.skip("there is no nvcc")
    run(nvcc, "-std=c++20", "-I", prefix / "include", "-ptx", ROOT / "examples/round_trip.cu")
    assert ".entry" in Path("round_trip.ptx").read_text()


def test_the_debian_package(aerial):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("there is no dpkg-shlibdeps")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("pixweld_*.deb")
    needs = run("dpkg-deb", "--field", package, "Depends")
    assert "libtiff" in needs
    assert "libcpp-httplib" in needs
    assert not re.search("cuda|nvidia", needs)
    run("dpkg-deb", "--extract", package, "root")
    assert len([*Path("root/usr").rglob("libpixweld.so*"), *Path("root/usr").rglob("pixweld.h")]) == 4
    check_the_main_job("root/usr/bin/pixweld", aerial)
    check_the_preview("root/usr/bin/pixweld")


def check_pip_install(requirement, aerial):
    run(sys.executable, "-m", "venv", "--without-pip", "fresh")
    run(sys.executable, "-m", "pip", "--python", "fresh", "install", "--no-compile", requirement)
    check_the_main_job("fresh/bin/pixweld", aerial)
    check_the_preview("fresh/bin/pixweld")
    script = "import pixweld as pw; pw.write('a.tif', pw.exposure(1.5)(pw.read('aerials/field.tif')))"
    run("fresh/bin/python", "-c", script + "; pw.exposure(1.5).run('aerials', 'batch')")
    assert_same(load("a.tif"), exposed(aerial))
    assert_same(load("batch/field.tif"), exposed(aerial))


def test_the_wheel(aerial):
    wheel = next(BUILD.glob("dist/*.whl"), None) or pytest.skip("scripts/build-wheel has not been run")
    assert {"pixweld/py.typed", "pixweld/_native.pyi"} <= set(zipfile.ZipFile(wheel).namelist())
    check_pip_install(wheel, aerial)


def test_pip_install_of_the_latest_commit(aerial):
    if float(os.environ.get("PIXWELD_TEST_EFFORT", "1")) < 2:
        pytest.skip("it compiles everything again: set PIXWELD_TEST_EFFORT=2")
    check_pip_install(f"git+{ROOT.as_uri()}", aerial)
