"""preview_on_gpu.py FOLDER: the previews of the pixweld on the PATH are the same from a GPU as from the CPU.

It also times a view on each, from the request to the last byte. It needs tests/cli/helpers on PYTHONPATH.
"""

import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from previewing import previewing, window
from support import assert_same, load, noise, save, y4m

PHOTO = "median(3) | exposure(1.5) | sharpen()"
CASES = [
    (
        ["photo.tif"],
        [PHOTO, "gaussian(5, border=wrap)", "crop(3, 5, 3000, 2001) | rotate(90) | resize(width=1501)"],
    ),
    (["bands.tif"], ["box(5) | gamma(2)"]),
    (["photo.tif", "--type", "f32", "--nodata", "100"], ["gaussian(1) | resize(scale=0.7)"]),
    (["wide.tif", "--nodata", "4294967295"], ["median(3)"]),
    (["video.y4m"], ["sharpen() | resize(scale=0.5)"]),
]
VIEWS = [{"zoom": None}, {"x": 0, "y": 0}, {"x": 0.513, "y": 0.4}, {"x": 1, "y": 1, "zoom": 0.6}]
SCREEN = {"width": 1568, "height": 1008}


def on(device, *arguments):
    return previewing(*arguments, "--device", device, program="pixweld")


def compare(cpu, gpu, pipeline):
    for view in VIEWS:
        expected, found = (each.view(pipeline, width=777, height=555, **view) for each in (cpu, gpu))
        assert found["after"]["device"].startswith("gpu"), found["after"]["device"]
        for side in ("before", "after"):
            assert_same(found[side]["rgba"], expected[side]["rgba"])
            assert found[side]["clipped"] == expected[side]["clipped"]
    request = {"pipeline": pipeline, "file": 0, "page": 0, "x": 0, "y": 101}
    for route in ("pixel", "download"):
        assert gpu.post(route, **request) == cpu.post(route, **request), route


def time_views(preview, steps, zoom):
    known = preview.view(steps, zoom=zoom, **SCREEN)["before"]["key"]
    times = []
    for move in range(21):
        start = time.perf_counter()
        after = preview.view(steps.replace("1.5", f"1.{move + 11}"), zoom=zoom, known=known, **SCREEN)[
            "after"
        ]
        times.append((1000 * (time.perf_counter() - start), after["milliseconds"]))
    whole, own = map(statistics.median, zip(*times, strict=True))
    return f"{whole:6.1f} ms, the steps {own:6.2f}, on {after['device'][:3]}"


def main():
    os.chdir(sys.argv[1])
    save("photo.tif", noise((2160, 3840, 3)))
    save("bands.tif", noise((900, 1001, 5), "u2"))
    save("wide.tif", noise((600, 801), "u4") | 0xFFFFFFF0)
    Path("video.y4m").write_bytes(y4m("W1280 H720 F25:1 C420mpeg2", noise((2, 1280 * 1080))))
    for arguments, pipelines in CASES:
        with on("cpu", *arguments) as cpu, on("gpu", *arguments) as gpu:
            for pipeline in pipelines:
                compare(cpu, gpu, pipeline)
                print("the same:", *arguments, pipeline, flush=True)

    sheets = []
    for device in ("cpu", "gpu"):
        command = [
            "pixweld",
            "run",
            PHOTO,
            "photo.tif",
            "-o",
            f"{device}.tif",
            "--report",
            "report.html",
            "--quiet",
        ]
        subprocess.run([*command, "--device", device], check=True)
        sheets.append(re.findall("<figure>.*</figure>", Path("report.html").read_text()))
    assert sheets[0] == sheets[1] != []

    for device in ("cpu", "gpu", "auto"):
        with on(device, "photo.tif") as preview:
            after = preview.view(PHOTO, **SCREEN)["after"]
            assert np.array_equal(after["rgba"][..., :3], window(load("cpu.tif"), after))
            for steps in (PHOTO, "bilateral(5, 1.5, 0.1)"):
                for zoom, name in [(1, "100%"), (None, "fit")]:
                    print(f"{device:5}{name:5}{steps:40}{time_views(preview, steps, zoom)}", flush=True)


if __name__ == "__main__":
    main()
