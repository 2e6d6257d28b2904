"""The `call` row from Python: the host's time for `exposure(1.5)` on a 64x64 RGB image on the GPU, in µs."""

import functools
import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pixweld as pw

GROUPS = 21
CALLS = 200
PIXELS = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
EXPECTED = np.clip(np.rint(PIXELS * 1.5), 0, 255).astype(np.uint8)

# An array, a function that downloads one, one that waits for the GPU, and the library's own copy of the
# array, which is the peer.
Setup = tuple[Any, Callable[[Any], Any], Callable[[], Any], Callable[[], Any]]


def on_torch(torch: Any) -> Setup:
    array = torch.from_numpy(PIXELS).cuda()
    return array, lambda tensor: tensor.cpu().numpy(), torch.cuda.synchronize, array.clone


def on_cupy(cupy: Any) -> Setup:
    array = cupy.asarray(PIXELS)
    return array, cupy.asnumpy, cupy.cuda.Device().synchronize, lambda: array + 0


def on_jax(jax: Any) -> Setup:
    array = jax.device_put(PIXELS, jax.devices("cuda")[0])
    return array, np.asarray, lambda: None, lambda: (array + 0).block_until_ready()


def microseconds(call: Callable[[], Any], wait: Callable[[], Any]) -> float:
    times = []
    for _ in range(GROUPS):
        wait()
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        times.append((time.perf_counter() - start) / CALLS * 1e6)
    return statistics.median(times)


def rows(name: str, setup: Setup) -> Iterator[tuple[str, float, float]]:
    array, fetch, wait, peer = setup
    call = functools.partial(pw.exposure(1.5), array)
    calls = {"": call, "-keywords": functools.partial(call, format="bgr24", dtype="u8")}
    if name != "jax":
        calls["-out"] = functools.partial(call, out=peer())
    for suffix, each in calls.items():
        if not np.array_equal(fetch(each()), EXPECTED):
            sys.exit(f"python/call-{name}{suffix} gives a wrong result")
        yield f"python/call-{name}{suffix}", microseconds(each, wait), microseconds(peer, wait)


def main() -> None:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    print(f"{'row':<30}{'time us':>10}{'peer us':>10}")
    for name, prepare in {"torch": on_torch, "cupy": on_cupy, "jax": on_jax}.items():
        try:
            setup = prepare(importlib.import_module(name))
        except (ImportError, RuntimeError, AssertionError) as error:
            print(f"{name} is skipped: {error}", file=sys.stderr)
            continue
        for row, own, peer in rows(name, setup):
            print(f"{row:<30}{own:>10.1f}{peer:>10.1f}", flush=True)


if __name__ == "__main__":
    main()
