"""What nvcc makes of wrong compositions, and of the manual's code."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")

pytestmark = pytest.mark.skipif(NVCC is None, reason="there is no nvcc")


def nvcc(source, tmp_path, *flags):
    command = [NVCC, "-std=c++20", "-I", ROOT / "include", *flags, source, "-o", tmp_path / "output"]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_each_mistake_gets_one_message(tmp_path):
    source = HERE / "mistakes.cu"
    lines = enumerate(source.read_text().splitlines(), 1)
    expected = {number: line.split("// refused: ")[1] for number, line in lines if "// refused: " in line}
    assert len(expected) > 40

    messages = {}
    for report in re.split(r"\n(?=\S+\(\d+\): error)", nvcc(source, tmp_path, "-c").stderr):
        # The last place that a report names is where the instantiations began.
        places = re.findall(r"mistakes\.cu\((\d+)\)|at line (\d+) of \S*mistakes\.cu", report)
        messages.setdefault(int("".join(places[-1])) if places else 0, []).append(report.splitlines()[0])

    wrong = {
        number: found
        for number in sorted(expected | messages)
        if len(found := messages.get(number, [])) != 1
        or not re.search(f'"pixweld: .*{re.escape(expected.get(number, "?"))}', found[0])
    }
    assert not wrong, "\n".join(f"line {number}: {found}" for number, found in wrong.items())


def test_a_packing_for_the_host_alone_is_an_error(tmp_path):
    # As a mere warning, it would leave a kernel that does nothing.
    source = tmp_path / "packing.cu"
    source.write_text("""
        #include "pixweld/device/library.hpp"
        using namespace pixweld::kernels;
        struct Bytes : RgbPacking<8> {
            static constexpr int planes = 1, group = 1;
            static constexpr int group_size(int) { return 4; }
            static constexpr Field field(int channel, int) { return {0, 8 * channel}; }
        };
        void unpack(Source<Packed<Bytes>> source, Target<Rgb24> target) {
            run(Weld<From<Packed<Bytes>>, To<Rgb24>>(source.size), source, target);
        }
    """)
    assert "error: calling a constexpr __host__ function" in nvcc(source, tmp_path, "-ptx").stderr


def test_the_manuals_code_compiles(tmp_path):
    blocks = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/kernel-library.md").read_text("utf-8"), re.DOTALL)
    assert len(blocks) >= 5
    source = tmp_path / "manual.cu"
    source.write_text("".join(blocks))
    result = nvcc(source, tmp_path, "-ptx", "--Werror", "all-warnings")
    assert result.returncode == 0, result.stderr[:4000]
