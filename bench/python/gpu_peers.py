"""Times pixweld's Python package on a GPU beside torch.compile, CuPy and CV-CUDA, in microseconds.

All buffers are PyTorch's, and all work goes on one stream. The floor is a copy of as many bytes.
"""

import argparse
import contextlib
import importlib
import json
import math
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from array_peers import cupy_peers, torch_peers
from cvcuda_peers import cvcuda_peers
from gpu_rows import Binder, Peer, Row, all_rows

LIBRARIES = {"torch": torch_peers, "cupy": cupy_peers, "cvcuda": cvcuda_peers}
# Calls rotate through this many sets of buffers, so that each has left the L2 cache before it is used again.
BUFFER_SETS = 8
CALLS, TIMINGS = 16, 7
SLOW_MICROSECONDS, SLOW_CALLS, SLOW_TIMINGS = 5000, 4, 3


class Bench:
    def __init__(self, torch: Any) -> None:
        self.torch = torch
        torch.cuda.set_stream(torch.cuda.Stream())

    def inputs(self, row: Row, value_range: tuple[int, int] = (0, 256)) -> list[Any]:
        torch = self.torch
        if row.types[0] == "float32":
            return [torch.rand(shape, device="cuda") for shape in row.inputs]
        return [torch.randint(*value_range, shape, dtype=torch.uint8, device="cuda") for shape in row.inputs]

    def outputs(self, row: Row) -> list[Any]:
        dtype = getattr(self.torch, row.types[1])
        return [self.torch.zeros(shape, dtype=dtype, device="cuda") for shape in row.outputs]

    def compile(self, row: Row) -> None:
        # Errors are ignored here, because a faulty row fails again when it is measured.
        with contextlib.suppress(Exception):
            row.bind(self.inputs(row), self.outputs(row))()
            self.torch.cuda.synchronize()

    def difference(self, row: Row, peer: Peer) -> float:
        inputs, ours, theirs = self.inputs(row, row.checked_range), self.outputs(row), self.outputs(row)
        calls = row.bind(inputs, ours), peer.bind(inputs, theirs)
        for call in calls:
            self.torch.cuda.synchronize()
            call()
        self.torch.cuda.synchronize()
        largest = [(a.float() - b.float())[peer.part].abs().max() for a, b in zip(ours, theirs, strict=True)]
        return float(self.torch.stack(largest).max())

    def time_calls(self, calls: list[Callable[[], object]]) -> float:
        def timing(count: int) -> float:
            start, end = (self.torch.cuda.Event(enable_timing=True) for _ in range(2))
            start.record()
            for n in range(count):
                calls[n % len(calls)]()
            end.record()
            end.synchronize()
            return float(1000 * start.elapsed_time(end) / count)

        self.torch.cuda.synchronize()
        timing(len(calls))
        is_slow = timing(SLOW_CALLS) > SLOW_MICROSECONDS
        count, timings = (SLOW_CALLS, SLOW_TIMINGS) if is_slow else (CALLS, TIMINGS)
        return statistics.median(timing(count) for _ in range(timings))

    def time(self, row: Row, bind: Binder) -> float:
        return self.time_calls([bind(self.inputs(row), self.outputs(row)) for _ in range(BUFFER_SETS)])

    def time_copy(self, row: Row) -> float:
        torch = self.torch
        sides = zip((row.inputs, row.outputs), row.types, strict=True)
        size = sum(
            math.prod(shape) * getattr(torch, name).itemsize for shapes, name in sides for shape in shapes
        )

        def bind() -> Callable[[], object]:
            source, target = (
                torch.randint(256, (size // 2,), dtype=torch.uint8, device="cuda") for _ in range(2)
            )
            return lambda: target.copy_(source)

        return self.time_calls([bind() for _ in range(BUFFER_SETS)])

    def compare(self, row: Row, peer: Peer) -> tuple[dict[str, Any], str, bool]:
        """Returns the figures, their line in the table, and whether the two results agree."""
        difference = self.difference(row, peer)
        agrees = peer.tolerance is None or difference <= peer.tolerance
        time, floor, other = self.time(row, row.bind), self.time_copy(row), self.time(row, peer.bind)
        allowed = "other work" if peer.tolerance is None else f"{peer.tolerance:g} allowed"
        remarks = [f"{'differs' if agrees else 'MISMATCH'} by {difference:.3g} ({allowed})", peer.remark]
        line = (
            f"{peer.row:<14}{time:>10.1f}{floor:>10.1f}{other:>10.1f}{other / time:>8.2f}x  "
            f"{peer.name:<22}{'; '.join(filter(None, remarks))}"
        )
        figures = {"time": time, "floor": floor, "peer": other, "peer_name": peer.name}
        return {"name": f"python/{peer.row}", **figures}, line, agrees


def complain(subject: str, error: Exception) -> None:
    print(f"{subject}: {type(error).__name__}: {str(error)[:400]}", file=sys.stderr, flush=True)


def run(bench: Bench, rows: dict[str, Row], libraries: list[str], as_json: bool) -> int:
    with ThreadPoolExecutor() as pool:
        pool.map(bench.compile, rows.values())
    table = sys.stderr if as_json else sys.stdout
    print(f"{'row':<14}{'time us':>10}{'floor us':>10}{'peer us':>10}{'as fast':>9}  peer", file=table)
    results = []
    status = 0
    for library in libraries:
        try:
            peers = [peer for peer in LIBRARIES[library](bench.torch) if peer.row in rows]
        except Exception as error:
            is_missing = isinstance(error, ModuleNotFoundError)
            complain(f"{library} {'is skipped' if is_missing else 'failed'}", error)
            status |= not is_missing
            continue
        for peer in peers:
            try:
                figures, line, agrees = bench.compare(rows[peer.row], peer)
            except Exception as error:
                complain(f"{peer.row} beside {peer.name} failed", error)
                status = 1
                continue
            results.append(figures)
            print(line, file=table, flush=True)
            status |= not agrees
    if as_json:
        print(json.dumps(results, indent=2))
    return status


def main() -> int:
    rows = all_rows()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="only these rows")
    parser.add_argument(
        "--library", action="append", choices=LIBRARIES, help="only this peer; may be repeated"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, and the table on standard error")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(rows):
        parser.error(f"there is no row {min(unknown)}: choose from {', '.join(rows)}")
    try:
        bench = Bench(importlib.import_module("torch"))
    except (ImportError, RuntimeError, AssertionError) as error:
        complain("all rows are skipped, as they need PyTorch with a GPU", error)
        print("[]" if options.json else "", end="")
        return 0
    wanted = {name: rows[name] for name in options.rows or rows}
    return run(bench, wanted, options.library or list(LIBRARIES), options.json)


if __name__ == "__main__":
    sys.exit(main())
