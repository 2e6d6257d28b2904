"""The peer of `file/heavy`: OpenCV filters a folder of TIFFs on a pool of threads.

Usage: opencv_files.py THREADS INPUT-FOLDER OUTPUT-FOLDER. It prints its microseconds, excluding start-up.
"""

import importlib
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

cv2 = importlib.import_module("cv2")
UNCOMPRESSED = [cv2.IMWRITE_TIFF_COMPRESSION, 1]


def convert(source: Path, target: Path) -> None:
    image = cv2.imread(str(source), cv2.IMREAD_UNCHANGED)
    result = cv2.bilateralFilter(image, 7, 25.5, 2, borderType=cv2.BORDER_REPLICATE)
    if not cv2.imwrite(str(target), result, UNCOMPRESSED):
        raise OSError(f"cannot write {target}")


def main() -> None:
    threads, source, target = sys.argv[1:]
    # The files keep every core busy already.
    cv2.setNumThreads(1)
    start = time.perf_counter()
    with ThreadPoolExecutor(int(threads)) as pool:
        list(pool.map(lambda file: convert(file, Path(target, file.name)), sorted(Path(source).iterdir())))
    print((time.perf_counter() - start) * 1e6)


if __name__ == "__main__":
    main()
