"""Real files, from the folder that PIXWELD_CORPUS names."""

import csv
import hashlib
from pathlib import Path

import tifffile
from support import assert_same, exposed, load, pixweld, report, tags


def test_the_main_job_on_real_aerials(corpus):
    pixweld("run", "exposure(1.5)", corpus / "aerials", "-o", "output", "--suffix", "_exposure")
    originals = sorted((corpus / "aerials").iterdir())
    assert originals
    for path in originals:
        assert_same(load(f"output/{path.stem}_exposure.tiff"), exposed(load(path)))


def test_every_tiff_comes_through_unchanged_or_is_refused_by_name(corpus):
    with open(corpus / "facts.tsv") as table:
        hashes = {row["path"]: row["ref_sha256"] for row in csv.DictReader(table, delimiter="\t")}
    result = report("exposure(1)", corpus / "tiff", "-o", "out", status=None)
    assert result["images"] >= 88
    for file in result["files"]:
        if file["status"] == "failed":
            assert "not supported" in file["error"]
            continue
        with tifffile.TiffFile(file["output"]) as output:
            page = output.pages[0]
            pixels = page.asarray().transpose(1, 2, 0) if page.axes == "SYX" else page.asarray()
        assert hashlib.sha256(pixels.tobytes()).hexdigest() == hashes[f"tiff/{Path(file['input']).name}"], (
            file
        )

        before, after = tags(file["input"]), tags(file["output"])
        for code in [33550, 33922, 34264, 34735, 34736, 34737, 34675, 42113]:
            assert after.get(code) == before.get(code), (file, code)
        # What is left out of this says how the input was encoded.
        encoding = {254, 255, 266, 274, 278, 317, 338, 347, 529, 530, 531, 532, 32995, 32996, 32997, 32998}
        encoding |= {273, 279} if 322 in before else set()
        for code in before.keys() - after.keys() - encoding:
            assert str(code) in " ".join(file["warnings"]), (file, code)
