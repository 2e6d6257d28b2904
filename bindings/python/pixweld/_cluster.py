"""Runs a batch of files on the workers of dask.distributed.

The client lists and checks the batch once, and divides it into parts. An output appears complete or not at
all and never replaces an input, so the part of a worker that dies can simply be run again.
"""

import dataclasses
import time
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from . import _native
from ._batches import FileResult, Report, report_of
from ._chunks import cached_pipeline
from ._errors import UsageError
from ._keywords import RunKeywords, translate

# Several parts for each thread balance the load, and little work is lost if a small part's worker dies.
_PARTS_PER_THREAD = 4
_MAX_FILES_PER_PART = 64
_MAX_BYTES_PER_PART = 256 << 20


def _parts(sizes: Mapping[int, int], threads: int) -> list[list[int]]:
    """Divides the files into parts, largest files first. `sizes` maps each file's index to its bytes."""
    share = min(sum(sizes.values()) / (_PARTS_PER_THREAD * threads), _MAX_BYTES_PER_PART)
    parts: list[list[int]] = []
    taken = 0
    for number in sorted(sizes, key=lambda number: -sizes[number]):
        if not parts or taken + sizes[number] > share or len(parts[-1]) == _MAX_FILES_PER_PART:
            parts.append([])
            taken = 0
        parts[-1].append(number)
        taken += sizes[number]
    return parts


def _run_part(
    text: str, keywords: Mapping[str, Any], jobs: "list[_native.Job]", siblings: bytes, version: str
) -> Report:
    """Runs on a worker. `siblings` is the lists of inputs that share a folder, joined by zero bytes."""
    if version != _native.version:
        raise UsageError(f"a worker has pixweld {_native.version}, but the client has {version}")
    runner = _native.Runner(cached_pipeline(text), translate(RunKeywords, keywords))
    return report_of(lambda: runner.run_jobs(jobs, siblings.split(b"\0")))


def _with_listed_paths(listed: FileResult, done: FileResult) -> FileResult:
    """A worker's result, with the paths as the user gave them in place of the worker's absolute ones."""
    return dataclasses.replace(done, input=listed.input, output=listed.output)


def run_on_cluster(
    client: Any,
    runner: _native.Runner,
    text: str,
    keywords: Mapping[str, Any],
    inputs: list[bytes],
    output: bytes,
) -> Report:
    import distributed  # It is optional, and a caller with a client has imported it already.

    start = time.perf_counter()
    if not isinstance(client, distributed.Client) or client.asynchronous:
        raise TypeError("client must be a dask.distributed.Client that is not asynchronous")
    if keywords.get("in_place"):
        raise UsageError(
            "in_place cannot go with a client: after a worker's death, files would be done twice"
        )
    listing, siblings, notes, passed_over = runner.list_jobs(inputs, output)
    files = [FileResult(*fields) for fields, _ in listing]
    jobs = {number: job for number, (_, job) in enumerate(listing) if job is not None}

    threads = list(client.nthreads().values()) or [1]
    # A job's last field is its file's size.
    parts = _parts({number: job[-1] for number, job in jobs.items()}, sum(threads))
    # A part is one task of its worker, so it gets several threads only if cores would otherwise be idle.
    threads_per_part = max(1, min(sum(threads) // max(len(parts), 1), *threads))
    keywords = {**keywords, "threads": keywords.get("threads") or threads_per_part}

    reports: list[Report] = []
    errors: list[BaseException] = []
    pending = {}
    # Every part may need the names of all inputs. As a future, they are sent to each worker only once.
    names = client.submit(bytes, b"\0".join(siblings), pure=False)
    try:
        for part in parts:
            arguments = text, keywords, [jobs[number] for number in part], names, _native.version
            pending[client.submit(_run_part, *arguments, pure=False)] = part
        for future in distributed.as_completed(list(pending), loop=client.loop):
            part = pending.pop(future)
            try:
                reports.append(future.result())
                results = reports[-1].files
            except Exception as error:
                errors.append(error)
                lost = f"its task failed: {type(error).__name__}: {error}"
                results = [dataclasses.replace(files[number], error=lost) for number in part]
            future.release()
            for number, result in zip(part, results, strict=True):
                files[number] = _with_listed_paths(files[number], result)
    finally:
        if pending:
            client.cancel(list(pending))
        names.release()
    # If every part failed, the setup is at fault: the workers may lack pixweld, or the requested GPU.
    if errors and not reports and not isinstance(errors[0], distributed.KilledWorker):
        raise errors[0]

    stages: dict[str, float] = defaultdict(float)
    for report in reports:
        for stage, milliseconds in report.stage_ms.items():
            stages[stage] += milliseconds
    return Report(
        files,
        time.perf_counter() - start,
        "; ".join(sorted({report.device for report in reports})) or "none",
        dict(stages),
        sorted({*notes, *(note for report in reports for note in report.notes)}),
        passed_over,
    )
