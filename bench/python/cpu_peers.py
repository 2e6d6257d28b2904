"""Compares the CPU rows of pixweld-bench with Python's OpenCV, under each instruction set in turn."""

import argparse
import importlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 3840, 2160
WORKS = (
    "exposure",
    "box3",
    "median3",
    "median5",
    "gauss13",
    "bilateral",
    "conv15",
    "photo",
    "down",
    "from-yuv",
)
THREAD_SUFFIXES = ("", "-all-threads")
REMARKS = {"bilateral": " (disk window, L1 distance)", "down": " (not antialiased)"}

# The peer is called repeatedly until it has run this long, within these limits on the number of calls.
PEER_SECONDS = 0.25
FEWEST_CALLS, MOST_CALLS = 3, 15

# The pixels (y, x) at which the peer's result is checked. They lie in every image, well away from its edges.
CHECKED_PIXELS = ((10, 10), (500, 900), (1070, 1910))


@dataclass(frozen=True)
class InstructionSet:
    name: str
    suffix: str
    cpu_flag: str
    environment: dict[str, str]


# OpenCV passes some of these calls to Intel's IPP, which has its own switch for the instruction set.
INSTRUCTION_SETS = (
    InstructionSet("avx512", "", "avx512bw", {"PIXWELD_CPU": "avx512"}),
    InstructionSet(
        "avx2",
        "-avx2",
        "avx2",
        {
            "PIXWELD_CPU": "avx2",
            "OPENCV_CPU_DISABLE": "AVX512F,AVX512-COMMON,AVX512-SKX,AVX512-CLX,AVX512-ICL",
            "OPENCV_IPP": "avx2",
        },
    ),
)

Image = NDArray[Any]


@dataclass(frozen=True)
class Peer:
    """A call that fills `target`, and what its pixel at (y, x) should be, within `tolerance`."""

    call: Callable[[], object]
    target: Image
    expected: Callable[[int, int], Any]
    tolerance: float = 1


@dataclass(frozen=True)
class Row:
    name: str
    time: float
    floor: float
    peer: float
    peer_name: str


def window(image: Image, y: int, x: int, radius: int) -> Image:
    return image[y - radius : y + radius + 1, x - radius : x + radius + 1].astype(np.float64)


def weighted_mean(cells: Image, weights: Image) -> Any:
    return np.tensordot(weights, cells, 2) / weights.sum()


def opencv_peers(cv2: Any) -> dict[str, Peer]:
    """The same calls as in bench/cpu/opencv.cpp."""
    random = np.random.default_rng(0)
    rgb = random.integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    bgra = random.integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)
    nv12 = random.integers(16, 236, (HEIGHT * 3 // 2, WIDTH), np.uint8)
    floats = random.random((4096, 4096), np.float32)
    kernel = random.random((15, 15), np.float32)
    kernel /= kernel.sum()
    sharpen = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
    to_rgb, between, to_bgra, to_floats = (np.empty_like(image) for image in (rgb, rgb, bgra, floats))
    half = np.empty((HEIGHT // 2, WIDTH // 2, 3), np.uint8)
    border = cv2.BORDER_REPLICATE

    def photo() -> None:
        cv2.medianBlur(rgb, 3, dst=between)
        cv2.convertScaleAbs(between, dst=between, alpha=1.5)
        cv2.filter2D(between, -1, sharpen, dst=to_rgb, borderType=border)

    def median_at(y: int, x: int, radius: int) -> Any:
        return np.median(window(rgb, y, x, radius), (0, 1))

    def squared_distances(radius: int) -> Image:
        squares = np.arange(-radius, radius + 1) ** 2
        return np.add.outer(squares, squares)

    def bilateral_at(y: int, x: int) -> Any:
        cells, distances = window(rgb, y, x, 3), squared_distances(3)
        colour = np.abs(cells - cells[3, 3]).sum(2) / 25.5
        return weighted_mean(cells, np.exp(-distances / 8 - colour**2 / 2) * (distances <= 9))

    def photo_at(y: int, x: int) -> Any:
        medians = np.array([[median_at(y + dy, x + dx, 1) for dx in (-1, 0, 1)] for dy in (-1, 0, 1)])
        return weighted_mean(np.minimum(np.rint(medians * 1.5), 255), sharpen)

    def down_at(y: int, x: int) -> Any:
        offsets = np.arange(8) - 3.5
        taps = np.sinc(offsets) * np.sinc(offsets / 4)
        return weighted_mean(rgb[2 * y - 3 : 2 * y + 5, 2 * x - 3 : 2 * x + 5], np.outer(taps, taps))

    def from_yuv_at(y: int, x: int) -> Any:
        u, v = nv12[HEIGHT + y // 2, x // 2 * 2 :][:2] - 128.0
        return 1.164 * (nv12[y, x] - 16.0) + np.array([1.596 * v, -0.391 * u - 0.813 * v, 2.018 * u])

    return {
        # OpenCV's Python API has no convertTo. On unsigned samples, convertScaleAbs gives the same result.
        "exposure": Peer(
            lambda: cv2.convertScaleAbs(rgb, dst=to_rgb, alpha=1.5), to_rgb, lambda y, x: rgb[y, x] * 1.5
        ),
        "box3": Peer(
            lambda: cv2.blur(bgra, (3, 3), dst=to_bgra, borderType=border),
            to_bgra,
            lambda y, x: window(bgra, y, x, 1).mean((0, 1)),
        ),
        "median3": Peer(lambda: cv2.medianBlur(rgb, 3, dst=to_rgb), to_rgb, lambda y, x: median_at(y, x, 1)),
        "median5": Peer(lambda: cv2.medianBlur(rgb, 5, dst=to_rgb), to_rgb, lambda y, x: median_at(y, x, 2)),
        "gauss13": Peer(
            lambda: cv2.GaussianBlur(rgb, (13, 13), 2, dst=to_rgb, sigmaY=2, borderType=border),
            to_rgb,
            lambda y, x: weighted_mean(window(rgb, y, x, 6), np.exp(-squared_distances(6) / 8)),
            tolerance=2,
        ),
        "bilateral": Peer(
            lambda: cv2.bilateralFilter(rgb, 7, 25.5, 2, dst=to_rgb, borderType=border), to_rgb, bilateral_at
        ),
        "conv15": Peer(
            lambda: cv2.filter2D(floats, -1, kernel, dst=to_floats, borderType=border),
            to_floats,
            lambda y, x: weighted_mean(window(floats, y, x, 7), kernel),
            tolerance=1e-4,
        ),
        "photo": Peer(photo, to_rgb, photo_at),
        "down": Peer(
            lambda: cv2.resize(rgb, half.shape[1::-1], dst=half, interpolation=cv2.INTER_LANCZOS4),
            half,
            down_at,
        ),
        "from-yuv": Peer(lambda: cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12, dst=to_rgb), to_rgb, from_yuv_at),
    }


def checked_microseconds(name: str, peer: Peer) -> float:
    peer.target.fill(0)
    peer.call()
    for y, x in CHECKED_PIXELS:
        if np.abs(peer.target[y, x] - np.clip(peer.expected(y, x), 0, 255)).max() > peer.tolerance:
            sys.exit(f"OpenCV's result for {name} is wrong in row {y}, column {x}")
    times: list[float] = []
    while len(times) < FEWEST_CALLS or (len(times) < MOST_CALLS and sum(times) < PEER_SECONDS):
        start = time.perf_counter()
        peer.call()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def print_peer_times(works: list[str]) -> None:
    """Runs in a process of its own, as OpenCV chooses its instruction set while it loads."""
    cv2 = importlib.import_module("cv2")
    print(f"OpenCV {cv2.__version__}: {cv2.getCPUFeaturesLine()}; {cv2.ipp.getIppVersion()}", file=sys.stderr)
    peers = opencv_peers(cv2)
    results = {}
    for suffix, threads in zip(THREAD_SUFFIXES, (1, len(os.sched_getaffinity(0))), strict=True):
        cv2.setNumThreads(threads)
        for work in works:
            name = f"OpenCV {cv2.__version__}{REMARKS.get(work, '')}"
            results[f"cpu/{work}{suffix}"] = (checked_microseconds(work, peers[work]), name)
    print(json.dumps(results))


def json_from(command: list[str], environment: dict[str, str]) -> Any:
    done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} ended with status {done.returncode}")
    return json.loads(done.stdout)


def measure(program: str, works: list[str], instructions: InstructionSet) -> list[Row]:
    names = [f"cpu/{work}{suffix}" for work in works for suffix in THREAD_SUFFIXES]
    own = json_from([program, "--json", *names], instructions.environment | {"PIXWELD_BENCH_NO_OPENCV": "1"})
    peers = json_from([sys.executable, __file__, "--peer-only", *works], instructions.environment)
    return [
        Row(row["name"] + instructions.suffix, row["time"], row["floor"], *peers[row["name"]]) for row in own
    ]


def print_table(instructions: InstructionSet, rows: list[Row]) -> None:
    alone, together = rows[::2], rows[1::2]
    print(f"{instructions.name + ', ms':<22}{'one thread':>27}{'all threads':>27}")
    print(f"{'':<22}{2 * '  pixweld   OpenCV  against'} speed-up  of copy")
    for one, many in zip(alone, together, strict=True):
        times = (
            f"{row.time / 1e3:>9.2f}{row.peer / 1e3:>9.2f}{row.peer / row.time:>8.2f}x" for row in (one, many)
        )
        print(f"{one.name:<22}{''.join(times)}{one.time / many.time:>8.1f}x{one.floor / many.floor:>8.1f}x")
    means = (statistics.geometric_mean(row.peer / row.time for row in part) for part in (alone, together))
    print(f"{'geometric mean':<22}{''.join(f'{mean:>26.2f}x' for mean in means)}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"only these of {', '.join(WORKS)}")
    parser.add_argument(
        "--json", action="store_true", help="print [{name, time, floor, peer, peer_name}] in µs"
    )
    parser.add_argument("--peer-only", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.works) - set(WORKS):
        parser.error(f"there is no work named {', '.join(sorted(unknown))}")
    works = [work for work in WORKS if work in arguments.works or not arguments.works]
    if arguments.peer_only:
        print_peer_times(works)
        return

    built = Path(__file__).resolve().parents[2] / "build" / "bin"
    program = shutil.which("pixweld-bench") or shutil.which("pixweld-bench", path=built)
    if program is None:
        sys.exit(f"pixweld-bench is neither on PATH nor in {built}: run scripts/build")
    cpu_flags = Path("/proc/cpuinfo").read_text().split()
    rows = []
    for instructions in INSTRUCTION_SETS:
        if instructions.cpu_flag not in cpu_flags:
            print(f"{instructions.name} is skipped: this CPU does not have it", file=sys.stderr)
            continue
        measured = measure(program, works, instructions)
        rows += measured
        if not arguments.json:
            print_table(instructions, measured)
    if arguments.json:
        print(json.dumps([asdict(row) for row in rows], indent=2))


if __name__ == "__main__":
    main()
