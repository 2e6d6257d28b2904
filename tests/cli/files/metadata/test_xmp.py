"""XMP is parsed by namespace, and is updated to match the steps. ExifTool is the reference."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
from photos import XMP_MARK, exiftool, jpeg, packet, png, refusal, replace, segment
from PIL import Image
from PIL.TiffImagePlugin import IFDRational
from support import assert_same, load, noise, pixweld, save

EXTENSION_MARK = b"http://ns.adobe.com/xmp/extension/\0"


def save_with(xmp):
    return save("a.tif", noise((20, 40, 3)), extratags=[(700, "B", len(xmp), xmp)])


def sequence(name, *items):
    return f"<{name}><rdf:Seq>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Seq></{name}>"


def test_an_orientation_in_xmp_alone_is_applied_and_reset():
    xmp = packet('t:Orientation="6"')
    stored = {"a.tif": save_with(xmp), "a.png": noise((24, 40, 3))}
    Path("a.png").write_bytes(png({b"iTXt": b"XML:com.adobe.xmp\0\0\0\0\0" + xmp}))
    Path("a.jpg").write_bytes(jpeg(xmp=xmp))
    stored["a.jpg"] = np.asarray(Image.open("a.jpg"))
    for name, pixels in stored.items():
        assert pixweld("run", "flip(horizontal)", name, "-o", f"{name}.tif").stderr == ""
        assert_same(load(f"{name}.tif"), np.rot90(pixels, -1)[:, ::-1])
    assert exiftool("-Orientation", *(f"{name}.tif" for name in stored)) == [{"Orientation": 1}] * 3


def test_exif_overrules_xmp_and_a_prefix_means_nothing():
    exif = Image.Exif()
    exif[274] = 1
    Path("a.jpg").write_bytes(jpeg(xmp=packet('t:Orientation="6"'), exif=exif))
    assert b't:Orientation="1"' in replace("", "a.jpg")
    assert Image.open("a.jpg").size == (40, 24)
    foreign = packet('tiff:Orientation="6" tiff:ImageWidth="40"')
    save_with(foreign)
    assert foreign in replace("resize(scale=0.5)", "a.tif")
    assert load("a.tif").shape == (10, 20, 3)


def test_a_lens_calibration_follows_a_crop_a_resize_and_a_flip():
    exif = Image.Exif()
    exif[34665] = {41486: IFDRational(10), 41487: IFDRational(10), 41488: 4, 41989: 24}
    xmp = packet(
        'Camera:PrincipalPoint="2.1,1.2" exif:FocalLengthIn35mmFilm="24" dji:CalibratedOpticalCenterX="21" '
        'dji:DewarpData="2020-01-01;30,30,1,0,0.1,0.2,0.3,0.4,0.5"',
        sequence("Camera:VignettingCenter", 21, 12) + sequence("Camera:VignettingPolynomial", 0.5, 0.25),
    )
    Path("a.jpg").write_bytes(jpeg(xmp=xmp, exif=exif))
    replace("crop(10, 4, 20, 12) | resize(scale=0.5) | flip(horizontal)", "a.jpg")
    (found,) = exiftool("-XMP:all", "a.jpg")
    assert found == {
        "PrincipalPoint": "0.9,0.8",
        "FocalLengthIn35mmFormat": 48,
        "CalibratedOpticalCenterX": 4.5,
        "DewarpData": "2020-01-01;15,15,-0.5,1,0.1,0.2,0.3,-0.4,0.5",
        "VignettingCenter": [4.5, 4],
        "VignettingPolynomial": [1, 1],
    }
    assert Image.open("a.jpg").getexif().get_ifd(34665)[41989] == 48


def test_faces_follow_and_those_outside_a_crop_go():
    faces = "".join(
        f'<rdf:li><rdf:Description mwg-rs:Name="{name}"><mwg-rs:Area stArea:x="{x}" stArea:y="0.25" '
        'stArea:w="0.1" stArea:h="0.3" stArea:unit="normalized"/></rdf:Description></rdf:li>'
        for name, x in {"Ada": 0.2, "Bo": 0.8}.items()
    )
    save_with(
        packet(
            elements='<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:AppliedToDimensions stDim:w="40" '
            f'stDim:h="20"/><mwg-rs:RegionList><rdf:Bag>{faces}</rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>'
        )
    )
    assert (
        "outside the crop" in pixweld("run", "crop(0, 0, 20, 20) | rotate(90)", "a.tif", "--in-place").stderr
    )
    (found,) = exiftool("-XMP:all", "a.tif")
    assert (found["RegionName"], found["RegionAppliedToDimensionsW"]) == ("Ada", 20)
    assert [found[f"RegionArea{field}"] for field in "XYWH"] == pytest.approx([0.75, 0.4, 0.3, 0.2])


def test_a_panorama_follows_a_crop():
    names = ["FullPanoWidthPixels", "CroppedAreaImageWidthPixels", "CroppedAreaLeftPixels"]
    save_with(
        packet(" ".join(f'GPano:{name}="{value}"' for name, value in zip(names, (80, 40, 6), strict=True)))
    )
    replace("crop(4, 0, 20, 20) | resize(scale=0.5)", "a.tif")
    assert exiftool("-XMP:all", "a.tif") == [dict(zip(names, (40, 10, 5), strict=True))]
    assert "GPano" in refusal("rotate(90)", "a.tif")


def test_a_crop_setting_matters_until_it_is_applied():
    save_with(packet('crs:HasCrop="True" crs:CropLeft="0.2"'))
    assert "Camera Raw" in refusal("flip(horizontal)", "a.tif")
    save_with(history := packet('crs:HasCrop="True" crs:CropLeft="0.2" crs:AlreadyApplied="True"'))
    assert history in replace("flip(horizontal)", "a.tif")


def test_xmp_of_any_size_goes_through_jpeg():
    story = noise(100000).tobytes().hex()
    save_with(packet('t:ImageWidth="40" dc:format="short"', f"<dc:source>{story}</dc:source>"))
    for source, target in ("a.tif", "b.jpg"), ("b.jpg", "c.jpg"), ("c.jpg", "d.png"):
        assert pixweld("run", "resize(scale=0.5)", source, "-o", target).stderr == ""
    for found, width in zip(
        exiftool("-XMP:all", "-Warning", "b.jpg", "c.jpg", "d.png"), (20, 10, 5), strict=True
    ):
        digest = found.pop("HasExtendedXMP", None)
        assert found == {"ImageWidth": width, "Format": "short", "Source": story}
        assert (digest is None) == (width == 5)
    portions = [data for _, data in Image.open("c.jpg").applist if data.startswith(EXTENSION_MARK)]
    digest = hashlib.md5(b"".join(data[75:] for data in portions)).hexdigest().upper().encode()
    assert {data[35:67] for data in portions} == {digest}
    assert re.search(b'HasExtendedXMP="' + digest, Image.open("c.jpg").info["xmp"])

    Path("e.jpg").write_bytes(Path("c.jpg").read_bytes().replace(segment(0xE1, portions[1]), b""))
    assert "extended XMP" in refusal("", "e.jpg")


def test_two_packets_become_one():
    packets = [segment(0xE1, XMP_MARK + packet(each)) for each in ('dc:format="one"', 't:ImageWidth="40"')]
    Path("a.jpg").write_bytes(jpeg(*packets))
    replace("resize(scale=0.5)", "a.jpg")
    assert exiftool("-XMP:all", "a.jpg") == [{"Format": "one", "ImageWidth": 20}]
