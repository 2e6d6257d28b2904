"""Checks the layout of the source tree: which folder includes which, who calls the operating system, and how
many files a folder holds. scripts/lint runs it. docs/architecture.md explains the layers."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parent.parent
DEVICE = "include/pixweld/device"
PUBLIC_HEADERS = "include/pixweld"

# What a front end may include of the library, besides `core`, `platform` and the public headers.
FACADES = [
    "src/runtime/device_policy.hpp",
    "src/runtime/kernel_file.hpp",
    "src/runtime/pipeline_access.hpp",
    "src/runtime/storage.hpp",
    "src/runtime/tasks.hpp",
    "src/runtime/facade",
    "src/files/discover/listing.hpp",
    "src/files/run/array_plan.hpp",
    "src/files/run/in_memory.hpp",
    "src/files/run/observer.hpp",
    "src/files/run/runner.hpp",
    "src/files/facade",
]

# Each layer is a folder with its subfolders, or a file. It may include itself, the layers that are listed for
# it, and whatever those may include.
LAYERS: dict[str, list[str]] = {
    PUBLIC_HEADERS: [],
    f"{DEVICE}/intrinsics.hpp": [],
    f"{DEVICE}/integers.hpp": [f"{DEVICE}/intrinsics.hpp"],
    f"{DEVICE}/window.hpp": [f"{DEVICE}/integers.hpp"],
    f"{DEVICE}/arithmetic": [f"{DEVICE}/intrinsics.hpp"],
    f"{DEVICE}/lane.hpp": [f"{DEVICE}/arithmetic"],
    f"{DEVICE}/packings": [f"{DEVICE}/intrinsics.hpp"],
    f"{DEVICE}/values": [PUBLIC_HEADERS, f"{DEVICE}/lane.hpp", f"{DEVICE}/packings", f"{DEVICE}/window.hpp"],
    f"{DEVICE}/ops": [f"{DEVICE}/lane.hpp"],
    f"{DEVICE}/formats": [f"{DEVICE}/ops", f"{DEVICE}/packings"],
    f"{DEVICE}/jobs": [f"{DEVICE}/formats", f"{DEVICE}/window.hpp"],
    f"{DEVICE}/filters": [f"{DEVICE}/formats", f"{DEVICE}/window.hpp"],
    f"{DEVICE}/engines": [f"{DEVICE}/filters", f"{DEVICE}/jobs"],
    f"{DEVICE}/all.hpp": [f"{DEVICE}/engines"],
    f"{DEVICE}/library": [f"{DEVICE}/engines", f"{DEVICE}/values"],
    f"{DEVICE}/library.hpp": [f"{DEVICE}/library"],
    # `formats` has the conversions of samples, which the host must do exactly as the kernels do.
    "src/core": [PUBLIC_HEADERS, f"{DEVICE}/formats"],
    "src/platform": ["src/core"],
    "src/ir": ["src/core", f"{DEVICE}/values"],
    "src/lower": ["src/ir"],
    "src/steps": ["src/lower"],
    "src/syntax": ["src/steps"],
    "src/cpu": ["src/ir", "src/platform"],
    "src/gpu/plan": ["src/ir", f"{DEVICE}/jobs"],
    "src/gpu": ["src/gpu/plan", "src/platform"],
    "src/codecs": ["src/platform"],
    # A pipeline's text may name a file of weights, so `runtime` needs `codecs`.
    "src/runtime": ["src/syntax", "src/codecs"],
    "src/files": ["src/runtime"],
    "src/capi": ["src/platform"],
    "cli": ["src/platform"],
    "bindings": ["src/platform"],
}

# What a layer may include without passing the permission on.
PRIVATE: dict[str, list[str]] = {
    "src/runtime": ["src/cpu/backend.hpp", "src/gpu/backend.hpp"],
    "src/capi": FACADES,
    "cli": FACADES,
    "bindings": FACADES,
}

SYSTEM_HEADER = re.compile(
    r"(sys|linux|netinet|arpa)/.*|csignal"
    r"|(dirent|dlfcn|fcntl|grp|iconv|malloc|netdb|poll|pthread|pwd|sched|signal|spawn|termios|unistd|windows)\.h"
)
CUDA_HEADER = re.compile(r"(cuda|nvrtc)\w*\.h")

MAX_FILES = 25
# These folders hold data, which nobody reads file by file.
DATA_FOLDERS = ("docs/steps", "tests/fuzz/seeds", "tests/fuzz/findings")


def is_within(path: str, layer: str) -> bool:
    return path == layer or path.startswith(layer + "/")


def layer_of(path: str) -> str | None:
    return max((layer for layer in LAYERS if is_within(path, layer)), key=len, default=None)


def reachable(layer: str) -> set[str]:
    return {layer}.union(*map(reachable, LAYERS[layer]))


def resolve(name: str, source: str) -> str | None:
    """The project's file that `#include name` means in `source`, if any."""
    candidates = (f"{folder}/{name}" for folder in (PurePosixPath(source).parent, "include", "src", "cli"))
    found = next((ROOT / path for path in candidates if (ROOT / path).is_file()), None)
    return found.resolve().relative_to(ROOT).as_posix() if found else None


def include_problems(source: str, layer: str) -> Iterator[str]:
    for number, line in enumerate((ROOT / source).read_text(encoding="utf-8").splitlines(), 1):
        include = re.match(r'\s*#\s*include\s*["<]([^">]+)', line)
        if not include:
            continue
        name = include[1]
        where = f"{source}:{number}"
        if header := resolve(name, source):
            is_private = any(is_within(header, allowed) for allowed in PRIVATE.get(layer, []))
            if not is_private and layer_of(header) not in reachable(layer):
                yield f"{where}: {layer} may not include {header}"
            elif is_within(header, "src/platform/posix") and not is_within(source, "src/platform/posix"):
                yield f"{where}: {header} is private to its folder"
        elif SYSTEM_HEADER.fullmatch(name) and not is_within(source, "src/platform/posix"):
            yield f"{where}: <{name}> belongs in src/platform/posix, behind a header of src/platform"
        elif CUDA_HEADER.fullmatch(name) and layer != "src/gpu" and not is_within(source, DEVICE):
            yield f"{where}: {layer} must build without the CUDA toolkit"


def problems() -> Iterator[str]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
    files = [name for name in names if (ROOT / name).is_file()]
    for source in files:
        if not source.endswith((".cpp", ".hpp", ".inl", ".h")):
            continue
        if layer := layer_of(source):
            yield from include_problems(source, layer)
        elif is_within(source, "src"):
            yield f"{source}: its folder is not among the LAYERS of scripts/check_layers.py"
    for folder, count in Counter(str(PurePosixPath(name).parent) for name in files).items():
        if count > MAX_FILES and not folder.startswith(DATA_FOLDERS):
            yield f"{folder}: {count} files are more than {MAX_FILES}, so give it subfolders"


if __name__ == "__main__":
    found = list(problems())
    print(*found, sep="\n", end="\n" if found else "")
    sys.exit(1 if found else 0)
