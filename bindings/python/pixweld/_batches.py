"""Runs batches of files in this process, and defines their reports."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from . import _native


@dataclass(frozen=True)
class FileResult:
    """The outcome for one input file of a batch."""

    input: Path
    output: Path
    status: Literal["ok", "failed", "skipped"]
    error: str | None
    warnings: list[str]
    pixels: int
    frames: int


@dataclass(frozen=True, repr=False)
class Report:
    """The outcome of a batch, as `pixweld run --json` prints it.

    The files are in the order of the inputs, with each folder's files sorted by name.
    """

    files: list[FileResult]
    seconds: float
    device: str
    # The milliseconds of each stage, summed over the threads.
    stage_ms: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # How many folder entries were not read, by kind, such as ".txt" or "subfolder".
    passed_over: dict[str, int] = field(default_factory=dict)

    @property
    def images(self) -> int:
        """The number of files that were written."""
        return sum(file.status == "ok" for file in self.files)

    @property
    def failed(self) -> int:
        return sum(file.status == "failed" for file in self.files)

    @property
    def skipped(self) -> int:
        return sum(file.status == "skipped" for file in self.files)

    @property
    def pixels(self) -> int:
        return sum(file.pixels for file in self.files)

    @property
    def frames(self) -> int:
        return sum(file.frames for file in self.files)

    @property
    def kernel_ms(self) -> float | None:
        return self.stage_ms.get("kernel")

    @property
    def kernel_ms_per_image(self) -> float | None:
        """The GPU kernels' mean time for one image. Each video frame counts as an image."""
        images = sum(max(file.frames, 1) for file in self.files if file.status == "ok")
        return None if self.kernel_ms is None else self.kernel_ms / max(images, 1)

    def __repr__(self) -> str:
        counts = f"images={self.images}, failed={self.failed}, skipped={self.skipped}"
        return f"Report({counts}, seconds={self.seconds:.3f}, device={self.device!r})"


def report_of(work: Callable[[], "_native.ReportFields"]) -> Report:
    """Times `work`, which runs a batch in the native module, and wraps its result."""
    start = time.perf_counter()
    files, device, stages, notes, passed_over = work()
    results = [FileResult(*file) for file in files]
    return Report(results, time.perf_counter() - start, device, stages, notes, passed_over)


def run_locally(runner: _native.Runner, inputs: list[bytes], output: bytes, in_place: bool) -> Report:
    # The batch runs on its own thread, since Python handles Ctrl-C only while the main thread runs Python.
    with ThreadPoolExecutor(1, "pixweld") as pool:
        future = pool.submit(report_of, lambda: runner.run(inputs, output))
        try:
            return future.result()
        except BaseException as interruption:
            runner.stop()
            # List the replaced inputs, as the user could not otherwise tell them from those still to do.
            if in_place and future.exception() is None:
                for file in future.result().files:
                    if file.status == "ok":
                        interruption.add_note(f"written: {file.output}")
            raise


def problems_of(report: Report) -> Iterator[str]:
    """Yields one message for each distinct warning, and one that sums up the failures."""

    def names(files: list[FileResult]) -> str:
        return str(files[0].input) + (f" and {len(files) - 1} more" if len(files) > 1 else "")

    warned: dict[str, list[FileResult]] = {}
    for file in report.files:
        for warning in file.warnings:
            warned.setdefault(warning, []).append(file)
    for warning, files in warned.items():
        yield f"{names(files)}: {warning}"
    if failed := [file for file in report.files if file.status == "failed"]:
        first = failed[0]
        yield f"{len(failed)} of {len(report.files)} files failed, such as {first.input}: {first.error}"
