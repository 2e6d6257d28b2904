"""Text matrices in and out, with NumPy as the reference."""

from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from support import assert_same, files_in, load, noise, piped, pixweld, report, run_numbered, save

MATRIX = np.array([[1, -2.5, 300], [0.25, 5, -6]], "f4")

SPELLINGS = {
    "spaces": b"1 -2.5 300\n0.25 5 -6\n",
    "matlab": b"   1.0000000e+00\t  -2.5000000e+00\t   3.0000000e+02\t\r\n   2.5E-01\t 5.\t -6\t\r\n",
    "commas": b"1,-2.5,300\r.25, +5 , -6",
    "trailing": b"1,-2.5,300,,\n0.25,5,-6,\n",
    "indented": b",1,-2.5,300\n,0.25,5,-6\n",
    "semicolons": b"sep=;\n1;-2,5;300\n0,25;5;-6;\n",
    "semicolons and points": b"1;-2.500;300\n0.250;5;-6\n",
    "tabs and decimal commas": b"1\t-2,500\t300\n0,250\t5\t-6\n",
    "quoted": b'"1","-2,5","300"\n"0,25",5,-6\n',
    "comments": b"\xef\xbb\xbf# 7 8 9\n\n1 -2.5 300 % first; of two\n  \n%\n0.25 5 -6\n\n",
    "titles": b'"Gaussian kernel, 3x2",,\n,,\nM\xe4rz 2024\nx,y,z\n1,-2.5,300\n,,\n0.25,5,-6\n',
    "a title like a signature": b"PF kernel\n1 -2.5 300\n0.25 5 -6\n",
    "a title that is a signature": b"P2\n1 -2.5 300\n0.25 5 -6\n",
    "a title that starts a header": b"P5 3x2 kernel\n1 -2.5 300\n0.25 5 -6\n",
    "a title like another format": b"GIF89a frame\n1 -2.5 300\n0.25 5 -6\n",
    "a title with a rule": b"Kernel\n------\n1 -2.5 300\n0.25 5 -6\n",
    "octave": b"# name: a\n# type: matrix\n# rows: 2\n# columns: 3\n 1 -2.5 300\n 0.25 5 -6\n\n\n",
    "fortran": b" 0.1D+01 -0.25D+01 0.3D+03\n 2.5D-01 5. -6.\n",
    "utf-16": "\ufeff核\r\n1\t-2.5\t300\r\n0.25\t5\t-6\r\n".encode("utf-16-le"),
    "utf-16, big-endian": "\ufeff1 -2.5 300\n0.25 5 -6".encode("utf-16-be"),
    "utf-32": "\ufeff1 -2.5 300\n0.25 5 -6".encode("utf-32-le"),
    "a character across two reads": ("\ufeff" + "#".ljust(32767) + "😀\n1 -2.5 300\n0.25 5 -6").encode(
        "utf-16-le"
    ),
    "a line end across two reads": b"#".ljust(65535) + b"\r\n1 -2.5 300\r\n0.25 5 -6\r\n",
}

FAULTS = [
    (b"1 2 3\r\n\r\n4 5\r\n", "line 3: a row of 2 after a row of 3 on line 1"),
    (b"1 2\n3 4 5\n", "line 2: a row of 3"),
    (b"1 2 x\n4 5 6\n", "line 1: 'x' is not a number"),
    (b"l O 3\n4 5 6\n", "line 1: 'l' is not a number"),
    (b"psf 1 2 3\n4 5 6\n", "line 1: 'psf' is not a number"),
    (b"1.2.3 4.5.6\n4 5\n", "line 1: '1.2.3'"),
    (b"NA,NA\n4,5\n", "line 1: 'NA'"),
    (b"1;2\n#WERT!;3\n4;5\n", "line 2: '#WERT!'"),
    (b"1;2;#NV\n4;5;#NV\n", "line 1: '#NV'"),
    (b"1,2\n####,3\n", "line 2: '####'"),
    ("1\n#ЗНАЧ!\n".encode(), "line 2: '#ЗНАЧ!'"),
    (b"#DIV/0!,2\n4,5\n", "line 1: '#DIV/0!'"),
    ("−1 −2\n4 5\n".encode(), "line 1: '−1'"),
    (b"1 2\n3 4\ntotal\n", "line 3: 'total'"),
    (b"1 2\n3 4e\n", "line 2: '4e'"),
    (b"1 2\n3 +-4\n", "line 2: '+-4'"),
    (b"10% 20%\n", "line 1: '10%'"),
    (b"1 2\n3 0x10\n", "line 2: '0x10'"),
    (b"1 1e309\n", "line 1: '1e309' is beyond the range"),
    (b"1,,3\n4,,6\n", "line 1: cell 2 is empty"),
    (b"1\t\t3\n4\t\t6\n", "line 1: cell 2 is empty"),
    (b"\t2\t3\n4\t5\t\n", "line 2: its numbers start in cell 1"),
    (b"1,234\t5\n6\t7,890\n", "line 1: '1,234' is ambiguous"),
    (b"5;6\n1.234;7\n", "line 2: '1.234' is ambiguous"),
    (b"1,5;2\n3.5;4\n", "line 2: '3.5' is ambiguous"),
    (b"1\n2,3\n", "line 2: '2,3' is ambiguous"),
    (b"1 2\n3 \0\n", "line 2: the byte 0x00 is binary"),
    (b"\xff\xfe1\x002", "truncated UTF-16"),
    (b"5 %\t6 %\n", "line 1: '%'"),
    (b"1;5 %\n", "line 1: '5 %'"),
    (b"1,2\n3,NA\n", "line 2: 'NA' is not a number like 2, -0.5 or 1e-3; write nan"),
    (b"1,2,3\n4,5,\n", "with nan for an empty cell"),
    (b"1;2\n1.234,5;3\n", "save it without thousands separators"),
    ("1;2\n1\u202f234;3\n".encode(), "save it without thousands separators"),
    (b"1+2i,3-1i\n", "complex numbers"),
    (b"[[1. 2.]\n [3. 4.]]\n", "leave out the brackets"),
    (b",0,1\n0,x,y\n", "line 2: 'x'"),
    (b",0,1\n0,x,y\n1,2,3\n", "line 2: 'x'"),
    (b"# name: a\n# type: sparse matrix\n1 1 5\n2 2 6\n", "line 2: Octave's type 'sparse matrix'"),
    (b"# name: a\n# type: diagonal matrix\n1\n1\n", "line 2: Octave's type 'diagonal matrix'"),
    (
        b"# type: uint8 matrix\n# ndims: 2\n 1 2\n 7\n 8\n",
        "line 2: Octave has saved this array as one column",
    ),
    (b"# type: matrix\n1 2\n\n# name: b\n# type: matrix\n3 4\n", "line 5: a second variable"),
    (b"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5\n", "Matrix Market"),
    (b"P2\n1 2\n3\n", "neither a text matrix (line 3: a row of 1"),
    (b"", "empty"),
    (b"\n# nothing\n", "no numbers"),
    (b"only words\n", "line 1: 'only'"),
]


def test_matrices_are_read_as_people_save_them():
    files = run_numbered("txt", SPELLINGS.values(), "--format", "tif")
    for spelling, file in zip(SPELLINGS, files, strict=True):
        assert np.array_equal(load(file["output"]), MATRIX), spelling
        has_title = "title" in spelling or spelling == "utf-16"
        assert any("line 1: the title" in warning for warning in file["warnings"]) == has_title, spelling


def test_a_fault_is_an_error_with_its_line():
    files = run_numbered("txt", [content for content, _ in FAULTS], status=1)
    for (content, words), file in zip(FAULTS, files, strict=True):
        assert words in (file["error"] or ""), content
    assert files_in("out") == []


def test_what_has_a_second_reading_is_named_in_a_warning():
    files = run_numbered("txt", [b"0,25\n0,5\n", b"1,2,3\n,,\n", b"0, 25\n0, 5\n"])
    assert "line 1: '0,25' is ambiguous: it reads as two numbers" in files[0]["warnings"][0]
    assert "line 2: rows of empty cells" in files[1]["warnings"][0]
    assert files[2]["warnings"] == []
    assert Path("out/0.txt").read_text() == "0 25\n0 5\n"


def test_the_labels_of_a_table_are_left_out():
    tables = [
        b",0,1,2\n0,1.0,-2.5,300.0\n1,0.25,5.0,-6.0\n",
        b"\t0\t1\t2\n0\t1.0\t-2.5\t300.0\n7\t0.25\t5.0\t-6.0\n",
        b",a,b,c\n0,1.0,-2.5,300.0\n1,0.25,5.0,-6.0\n",
        b",a,b,c\n2024-01-01,1.0,-2.5,300.0\nNew York,0.25,5.0,-6.0\n",
        b",a,b,c\n17,1.0,-2.5,300.0\n18,0.25,5.0,-6.0\n",
        b"Unnamed: 0,0,1,2\n0,1.0,-2.5,300.0\n1,0.25,5.0,-6.0\n",
        b'"","V1","V2","V3"\n"1",1,-2.5,300\n"2",0.25,5,-6\n',
        b'"";"V1";"V2";"V3"\n"1";1;-2,5;300\n"2";0,25;5;-6\n',
        b'"V1" "V2" "V3"\n"1" 1 -2.5 300\n"2" 0.25 5 -6\n',
        b" \tX1\tX2\tX3\n1\t1\t-2.5\t300\n2\t0.25\t5\t-6\n",
    ]
    for file in run_numbered("txt", tables, "--format", "tif"):
        assert_same(load(file["output"]), MATRIX)
        assert "line 2: the first column, which" in file["warnings"][1]


def test_what_only_looks_like_labels_is_data():
    cases = {
        b"Gaussian kernel\n1 2 1\n2 4 2\n": "# Gaussian kernel\n1 2 1\n2 4 2\n",
        b",Kernel,\n1,2,1\n2,4,2\n": "# ,Kernel,\n1 2 1\n2 4 2\n",
        b",Kernel\n1,2\n2,4\n": "# ,Kernel\n1 2\n2 4\n",
        b",0,1,2\n,0,4,5\n": "0 1 2\n0 4 5\n",
        b"+0,1,2\n0.5,4,5\n": "0 1 2\n0.5 4 5\n",
        b"1 234\t2\n3 000\t4\n": "1 234 2\n3 0 4\n",
    }
    files = run_numbered("txt", cases)
    assert [Path(file["output"]).read_text() for file in files] == list(cases.values())
    assert "line 1: '1 234' is ambiguous" in files[5]["warnings"][0]


def test_only_its_name_tells_a_title_from_a_damaged_pnm():
    pixels = noise((1500, 60))
    np.savetxt("a.txt", pixels, "%d", header="P2", comments="")
    pixweld("run", "correlate([[1], [0], [0]], border=wrap)", "a.txt", "-o", "b.txt")
    assert_same(np.loadtxt("b.txt", "u1"), np.roll(pixels, 1, 0))
    assert "PNM" in pixweld("run", "", Path("a.txt").rename("a.pgm"), "-o", "b.txt", status=1).stderr
    Path("image.txt").write_text("P1\n2 2\n0 1\n1 0\n")
    pixweld("run", "", "image.txt", "-o", "b.txt")
    assert Path("b.txt").read_text() == "255 0\n0 255\n"


def test_other_formats_are_refused_by_their_name():
    pixels = noise((8, 8, 3))
    for extension in ["gif", "webp", "bmp", "jp2", "j2k", "pdf", "avif"]:
        Image.fromarray(pixels).save(f"a.{extension}")
    Path("a.jxl").write_bytes(imagecodecs.jpegxl_encode(pixels))
    Path("b.jxl").write_bytes(imagecodecs.jpegxl_encode(pixels, usecontainer=True))
    Path("a.heic").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    Path("a.exr").write_bytes(b"v/1\1\2\0\0\0channels\0")
    np.savez("a.npz", pixels)
    names = {"gif": "GIF", "webp": "WebP", "bmp": "BMP", "jp2": "JPEG 2000", "j2k": "JPEG 2000", "pdf": "PDF"}
    names |= {
        "avif": "AVIF",
        "jxl": "JPEG XL",
        "heic": "HEIC",
        "exr": "OpenEXR",
        "npz": "zip, .npz and .xlsx",
    }
    for file in report("", *files_in("."), "-o", "out", status=1)["files"]:
        assert f"{names[file['input'][2:]]} files are not supported" in file["error"]
    assert "WebP files are not supported" in piped("", Path("a.webp").read_bytes(), status=1)[1]


def test_special_values_and_the_fewest_digits():
    Path("a.txt").write_text(
        "-0.0 NaN -nan +INF -Infinity 1e-45 -1e-60 1e-400 0.100 3.4028235e38 7.038531e-26"
    )
    pixweld("run", "", "a.txt", "-o", "b.csv", "--type", "f32")
    assert Path("b.csv").read_text() == "-0,nan,nan,inf,-inf,1e-45,-0,0,0.1,3.4028235e+38,7.038531e-26\n"


@pytest.mark.parametrize("name", ["b.txt", "b.csv"])
def test_any_float_reads_back_exactly(name):
    pixels = noise((300, 333), "u4").view("f4")
    pixels[np.isnan(pixels)] = np.nan
    save("a.tif", pixels)
    pixweld("run", "", "a.tif", "-o", name)
    assert_same(np.loadtxt(name, "f4", delimiter="," if name == "b.csv" else None), pixels)
    pixweld("run", "", name, "-o", "c.tif")
    assert load("c.tif").tobytes() == pixels.tobytes()


def test_every_type_is_written_as_its_stored_numbers():
    types = ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"]
    images = [save(f"{dtype}.tif", noise((5, 7), dtype)) for dtype in types]
    files = report("", *[f"{dtype}.tif" for dtype in types], "-o", "out", "--format", "txt")["files"]
    for dtype, pixels, file in zip(types, images, files, strict=True):
        assert_same(np.loadtxt(f"out/{dtype}.txt", dtype), pixels)
        assert file["warnings"] == []


def test_the_format_follows_the_content_unless_it_is_chosen():
    Path("a.csv").write_text("0;0,2\n1;1\n")
    Path("b.dat").write_text("0\t0.2\n1\t1\n")
    pixels = save("c.txt")
    pixweld("run", "", "a.csv", "b.dat", "c.txt", "-o", "same")
    assert Path("same/a.csv").read_text() == "0,0.2\n1,1\n"
    assert Path("same/b.dat").read_text() == "0 0.2\n1 1\n"
    assert_same(load("same/c.txt"), pixels)
    pixweld("run", "", "b.dat", "-o", "chosen", "--format", "csv", "--type", "u8")
    assert Path("chosen/b.csv").read_text() == "0,51\n255,255\n"
    pixweld("run", "", "a.csv", "-o", "d.tif", "--type", "u8")
    assert_same(load("d.tif"), np.array([[0, 51], [255, 255]], "u1"))
    assert "contradicts" in pixweld("run", "", "a.csv", "-o", "e.tif", "--format", "txt", status=2).stderr
    assert "no images" in pixweld("run", "", "same", "-o", "more", status=2).stderr


def test_what_text_cannot_hold():
    save("rgb.tif")
    tifffile.imwrite("pages.tif", noise((2, 5, 6)), photometric="minisblack")
    assert "end the pipeline with gray()" in pixweld("run", "", "rgb.tif", "-o", "a.txt", status=1).stderr
    assert "one page, not 2" in pixweld("run", "", "pages.tif", "-o", "a.txt", status=1).stderr
    assert not Path("a.txt").exists()
    save("geo.tif", noise((4, 4), "i2"), extratags=[(42113, "s", 0, "-9"), (33922, "d", 6, (0,) * 6)])
    warning = pixweld("run", "", "geo.tif", "-o", "a.txt").stderr
    for words in ["text cannot hold", "position on the ground", "nodata (-9)"]:
        assert words in warning


def test_the_commands_that_look_know_text():
    np.savetxt("a.csv", MATRIX, delimiter=",", header="a comment")
    text = " ".join(pixweld("info", "a.csv").stdout.split())
    assert "text matrix, separated by commas" in text
    assert "size: 3x2 channels: 1 type: f32" in text
    assert "image: 3x2" in pixweld("explain", "invert()", "a.csv").stdout
    for name in ["tif", "txt", "csv", "rgba64"]:
        assert f"\n  {name} " in pixweld("formats").stdout


def stamped(dots, kernel):
    side = len(kernel)
    canvas = np.zeros(np.add(dots.shape, side - 1))
    for y, x in np.argwhere(dots):
        canvas[y : y + side, x : x + side] += dots[y, x] * kernel
    return canvas[side // 2 : -(side // 2), side // 2 : -(side // 2)]


def test_a_kernel_file_is_stamped_at_every_dot():
    kernel = noise((7, 7)) // 16
    dots = np.pad(noise((40, 50)) < 4, 1).astype("u1")
    np.savetxt("psf.txt", kernel)
    np.savetxt("field.txt", dots, "%d")
    pixweld("run", "convolve('psf.txt')", "field.txt", "-o", "out.txt")
    assert_same(np.loadtxt("out.txt"), stamped(dots, kernel))


def test_a_real_kernel_is_stamped_at_every_dot(corpus):
    kernel, dots = corpus / "text/asymmPSF_15x15.txt", corpus / "text/salt256.txt"
    pixweld("run", f"convolve('{kernel}')", dots, "-o", "out.txt")
    replicated = np.pad(np.loadtxt(dots), 7, "edge")
    assert_same(np.loadtxt("out.txt"), stamped(replicated, np.loadtxt(kernel))[7:-7, 7:-7])


def test_an_output_does_not_replace_a_kernel_file():
    for name in ["psf.txt", "a.txt"]:
        Path(name).write_text("1 2 1\n")
    Path("link.txt").symlink_to("psf.txt")
    for rest in [
        ["a.txt", "-o", "psf.txt"],
        ["a.txt", "-o", "link.txt"],
        ["psf.txt", "-o", ".", "--in-place"],
    ]:
        errors = pixweld("run", "abs() | correlate('psf.txt')", *rest, status=2).stderr
        assert "would replace the kernel file" in errors
    assert Path("psf.txt").read_text() == "1 2 1\n"
    assert (
        "'none.txt': cannot open"
        in pixweld("run", "convolve('none.txt')", "a.txt", "-o", "o", status=2).stderr
    )
    assert not Path("o").exists()
