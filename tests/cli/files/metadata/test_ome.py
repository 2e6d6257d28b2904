"""OME-TIFF, alone and in sets of files, as tifffile and an XML parser read it."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from support import assert_same, files_in, noise, pixweld, tags

STACK = noise((2, 3, 6, 8), "u2")  # The axes are C, Z, Y and X.
NAMESPACE = "http://www.openmicroscopy.org/Schemas/OME/2016-06"


def uuid(number):
    return f"urn:uuid:00000000-0000-4000-8000-{number:012}"


def document(number, body):
    return f'<?xml version="1.0"?><OME xmlns="{NAMESPACE}" UUID="{uuid(number)}">{body}</OME>'


def image(names, extra="", index=0, size=(8, 6)):
    """Returns the OME Image element of STACK. `names` has the name and UUID number of each channel's file."""
    runs = "".join(
        f'<TiffData FirstC="{c}" IFD="{3 * names[:c].count(file)}" PlaneCount="3">'
        f'<UUID FileName="{file[0]}">{uuid(file[1])}</UUID></TiffData>'
        for c, file in enumerate(names)
    )
    planes = "".join(
        f'<Plane TheZ="{z}" TheC="{c}" TheT="0" DeltaT="{3 * c + z}" '
        'PositionX="2" PositionXUnit="mm" PositionY="40"/>'
        for c in range(2)
        for z in range(3)
    )
    return (
        f'<Image ID="Image:{index}"><Pixels ID="Pixels:{index}" DimensionOrder="XYZCT" Type="uint16" '
        f'SizeX="{size[0]}" SizeY="{size[1]}" SizeZ="3" SizeC="2" SizeT="1" '
        'PhysicalSizeX="0.5" PhysicalSizeY="0.25" SignificantBits="12">'
        f'<Channel ID="Channel:{index}:0" Name="DAPI"/><Channel ID="Channel:{index}:1" Name="GFP"/>'
        f"{runs}{planes}</Pixels>{extra}</Image>"
    )


def save(name, pixels, text):
    tifffile.imwrite(name, pixels, photometric="minisblack", description=text, metadata=None)


def write_single(extra="", after=""):
    save("c.ome.tif", STACK, document(1, image([("c.ome.tif", 1)] * 2, extra) + after))


def write_set(kind):
    body = image([("a.ome.tif", 1), ("b.ome.tif", 2)])
    holder = {"companion": ("set.companion.ome", 9), "master": ("a.ome.tif", 1)}.get(kind)
    for c, name in enumerate(["a.ome.tif", "b.ome.tif"]):
        has_all = holder is None or holder[0] == name
        own = body if has_all else f'<BinaryOnly MetadataFile="{holder[0]}" UUID="{uuid(holder[1])}"/>'
        save(name, STACK[c], document(c + 1, own))
    if kind == "companion":
        Path("set.companion.ome").write_text(document(9, body))


def root_of(path):
    return ElementTree.fromstring(tags(path)[270] if str(path).endswith(".tif") else Path(path).read_text())


def values(root, element, attribute):
    return [node.get(attribute) for node in root.iterfind(f".//{{*}}{element}")]


def read_as_bioformats(path):
    """Returns the planes of the first Image.

    Files are found by name, and every UUID must be that of the file that it refers to.
    """
    root, folder = root_of(path), Path(path).parent
    if (link := root.find("{*}BinaryOnly")) is not None:
        root = root_of(folder / link.get("MetadataFile"))
        assert root.get("UUID") == link.get("UUID")
    planes = []
    for run in root.find("{*}Image").iterfind(".//{*}TiffData"):
        file = path
        if (name := run.find("{*}UUID")) is not None:
            file = folder / name.get("FileName")
            assert root_of(file).get("UUID") == name.text
        first = int(run.get("IFD"))
        planes += [tifffile.imread(file, key=first + n) for n in range(int(run.get("PlaneCount")))]
    pixels = root.find(".//{*}Pixels")
    assert planes[0].shape == (int(pixels.get("SizeY")), int(pixels.get("SizeX")))
    return np.reshape(planes, [int(pixels.get(f"Size{axis}")) for axis in "CZYX"])


def contents(folder="."):
    return {name: Path(folder, name).read_bytes() for name in files_in(folder)}


def test_a_renamed_file_opens_as_itself():
    write_single()
    for output in ["x.ome.tif", "y.ome.tif"]:
        assert pixweld("run", "invert()", "c.ome.tif", "-o", output).stderr == ""
    assert_same(read_as_bioformats("x.ome.tif"), ~STACK)
    assert_same(tifffile.imread("x.ome.tif"), ~STACK)
    assert uuid(1) not in tags("x.ome.tif")[270]
    assert Path("x.ome.tif").read_bytes() == Path("y.ome.tif").read_bytes()


def test_a_copy_that_is_processed_in_place_no_longer_opens_its_original():
    write_single()
    Path("d.ome.tif").write_bytes(Path("c.ome.tif").read_bytes())
    assert pixweld("run", "invert()", "d.ome.tif", "-o", "d.ome.tif", "--in-place").stderr == ""
    assert_same(read_as_bioformats("d.ome.tif"), ~STACK)


@pytest.mark.parametrize("kind", ["full", "master", "companion"])
@pytest.mark.parametrize(("folder", "suffix"), [(".", "_x"), ("out", "")])
def test_a_set_stays_a_set_across_shards(kind, folder, suffix):
    write_set(kind)
    before = contents()
    for shard in ["0/2", "1/2"]:
        options = ["-o", folder, "--shard", shard, *(["--suffix", suffix] if suffix else [])]
        assert pixweld("run", "invert() | crop(2, 0, 4, 5)", "a.ome.tif", "b.ome.tif", *options).stderr == ""
    for name in "ab":
        path = f"{folder}/{name}{suffix}.ome.tif"
        assert_same(read_as_bioformats(path), ~STACK[:, :, :5, 2:6])
        assert "urn:uuid:0000000" not in tags(path)[270]
    assert Path(f"{folder}/set{suffix}.companion.ome").exists() == (kind == "companion")
    if kind != "companion":
        assert_same(tifffile.imread(f"{folder}/a{suffix}.ome.tif"), ~STACK[:, :, :5, 2:6])
    assert all(Path(name).read_bytes() == data for name, data in before.items())


def test_the_files_of_a_set_may_hold_series_of_different_sizes():
    body = image([("a.ome.tif", 1)] * 2) + image([("b.ome.tif", 2)] * 2, index=1, size=(4, 2))
    save("a.ome.tif", STACK, document(1, body))
    save("b.ome.tif", STACK[..., :2, :4], document(2, body))
    assert pixweld("run", "resize(scale=2)", "a.ome.tif", "b.ome.tif", "-o", "out").stderr == ""
    for name in "ab":
        with tifffile.TiffFile(f"out/{name}.ome.tif") as file:
            assert [series.asarray().shape for series in file.series] == [(2, 3, 12, 16), (2, 3, 4, 8)]


@pytest.mark.parametrize("kind", ["full", "master", "companion"])
def test_a_file_without_the_rest_of_its_set_describes_itself(kind):
    write_set(kind)
    assert "only its own planes" in pixweld("run", "invert()", "b.ome.tif", "-o", "x.ome.tif").stderr
    assert_same(read_as_bioformats("x.ome.tif"), ~STACK[1:])
    assert_same(tifffile.imread("x.ome.tif"), ~STACK[1])
    root = root_of("x.ome.tif")
    assert values(root, "Channel", "Name") == ["GFP"]
    assert (values(root, "Plane", "DeltaT"), values(root, "Plane", "TheC")) == (["3", "4", "5"], ["0"] * 3)
    assert values(root, "Pixels", "PhysicalSizeX") == ["0.5"]


@pytest.mark.parametrize("kind", ["full", "master", "companion"])
def test_in_place_a_set_is_never_described_wrongly(kind):
    write_set(kind)
    for name in ["a.ome.tif", "b.ome.tif"]:
        assert pixweld("run", "invert()", name, "-o", name, "--in-place").stderr == ""
    assert_same(read_as_bioformats("b.ome.tif"), ~STACK)

    before = contents()
    crop = ["run", "crop(0, 0, 4, 5)", "-o", ".", "--in-place", "b.ome.tif"]
    assert "its OME set" in pixweld(*crop, status=1).stderr
    assert contents() == before
    assert "Write the result elsewhere" in pixweld(*crop, "a.ome.tif", status=1).stderr
    assert contents() == before


@pytest.mark.parametrize("kind", ["full", "master", "companion"])
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_set_changes_its_layout_in_place_where_loss_is_allowed(kind, names):
    write_set(kind)
    inputs = [f"{name}.ome.tif" for name in names]
    pixweld("run", "resize(scale=2, filter=nearest)", *inputs, "--in-place", "--allow-loss", "--threads", "1")
    assert_same(read_as_bioformats("b.ome.tif"), STACK.repeat(2, 2).repeat(2, 3))
    holder = "set.companion.ome" if kind == "companion" else "a.ome.tif"
    assert values(root_of(holder), "Pixels", "PhysicalSizeX") == ["0.25"]


def test_a_missing_companion_is_named():
    write_set("companion")
    Path("set.companion.ome").unlink()
    assert "'set.companion.ome'" in pixweld("run", "", "b.ome.tif", "-o", "x.ome.tif").stderr
    assert 270 not in tags("x.ome.tif")


def test_one_page_keeps_its_channel_time_and_regions():
    shapes = '<Point ID="Shape:0" X="1" Y="1" TheZ="0"/><Point ID="Shape:1" X="2" Y="2" TheZ="1"/>'
    write_single('<ROIRef ID="ROI:0"/>', f'<ROI ID="ROI:0"><Union>{shapes}</Union></ROI>')
    assert pixweld("run", "", "c.ome.tif", "-o", "x.ome.tif", "--page", "4").stderr == ""
    assert_same(read_as_bioformats("x.ome.tif"), STACK[1:, 1:2])
    root = root_of("x.ome.tif")
    assert (values(root, "Channel", "Name"), values(root, "Plane", "DeltaT")) == (["GFP"], ["4"])
    assert (values(root, "Point", "X"), values(root, "Point", "TheZ")) == (["2"], ["0"])


def test_positions_and_regions_follow_the_pixels():
    shapes = (
        '<Rectangle ID="Shape:0" X="2" Y="1" Width="3" Height="2"/>'
        '<Polygon ID="Shape:1" Points="2,1 4,2 3,5"/>'
        '<Mask ID="Shape:2" X="0" Y="0" Width="1" Height="1"/>'
    )
    write_single('<ROIRef ID="ROI:0"/>', f'<ROI ID="ROI:0"><Union>{shapes}</Union></ROI>')
    # The corner (x, y) of a pixel goes to (2 (5 - y), 2 (x - 2)).
    pipeline = "crop(2, 1, 4, 4) | rotate(90) | resize(scale=2)"
    assert pixweld("run", pipeline, "c.ome.tif", "-o", "x.ome.tif").stderr == ""
    root = root_of("x.ome.tif")

    def numbers(element, *names):
        return [float(values(root, element, name)[0]) for name in names]

    assert numbers("Pixels", "PhysicalSizeX", "PhysicalSizeY", "SignificantBits") == [0.125, 0.25, 12]
    assert numbers("Plane", "PositionX", "PositionY") == [2.001, 40.25]
    assert numbers("Rectangle", "X", "Y", "Width", "Height") == [4, 0, 4, 6]
    assert values(root, "Polygon", "Points") == ["8,0 6,4 0,2"]
    assert numbers("Transform", "A00", "A01", "A02", "A10", "A11", "A12") == [0, -2, 10, 2, 0, -4]


@pytest.mark.parametrize(
    ("arguments", "name"), [(["exposure(16)"], "uint16"), (["", "--type", "f32"], "float")]
)
def test_significant_bits_go_with_the_levels(arguments, name):
    write_single()
    assert pixweld("run", arguments[0], "c.ome.tif", "-o", "x.ome.tif", *arguments[1:]).stderr == ""
    root = root_of("x.ome.tif")
    assert (values(root, "Pixels", "Type"), values(root, "Pixels", "SignificantBits")) == ([name], [None])


def test_each_series_follows_its_own_size_type_and_channels():
    with tifffile.TiffWriter("a.ome.tif") as file:
        file.write(noise((2, 6, 8, 3)), photometric="rgb", metadata={"axes": "TYXS", "PhysicalSizeX": 1})
        file.write(noise((4, 2), "u2"), metadata={"PhysicalSizeX": 1})
    assert pixweld("run", "gray() | resize(4, 4)", "a.ome.tif", "-o", "b.ome.tif").stderr == ""
    with tifffile.TiffFile("b.ome.tif") as file:
        assert [(each.kind, each.axes, each.asarray().shape) for each in file.series] == [
            ("ome", "TYX", (2, 4, 4)),
            ("ome", "YX", (4, 4)),
        ]
    root = root_of("b.ome.tif")
    assert values(root, "Pixels", "PhysicalSizeX") == ["2", "0.5"]
    assert values(root, "Pixels", "Type") == ["uint8", "uint16"]
    assert values(root, "Pixels", "SizeC") == values(root, "Channel", "SamplesPerPixel") == ["1", "1"]


def test_channels_that_are_samples_keep_their_names():
    channels = "".join(f'<Channel ID="Channel:0:{n}" Name="{name}"/>' for n, name in enumerate("rgb"))
    sizes = 'SizeX="8" SizeY="6" SizeZ="1" SizeC="3" SizeT="1"'
    pixels = (
        f'<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="uint8" {sizes}>{channels}<TiffData/></Pixels>'
    )
    text = document(1, f'<Image ID="Image:0">{pixels}</Image>')
    tifffile.imwrite("a.ome.tif", noise((6, 8, 3)), description=text, metadata=None)
    assert pixweld("run", "channels([2])", "a.ome.tif", "-o", "b.ome.tif").stderr == ""
    root = root_of("b.ome.tif")
    assert (values(root, "Channel", "Name"), values(root, "Pixels", "SizeC")) == (["b"], ["1"])


def test_damaged_xml_that_names_a_file_is_not_carried():
    save("c.ome.tif", STACK, document(1, image([("c.ome.tif", 1)] * 2))[:-20])
    assert "no OME description" in pixweld("run", "", "c.ome.tif", "-o", "x.ome.tif").stderr
    assert 270 not in tags("x.ome.tif")


def test_a_page_that_is_resized_in_place_becomes_a_series_of_its_own():
    write_single()
    pixweld("run", "crop(0, 0, 4, 3)", "c.ome.tif", "--in-place", "--page", "5")
    with tifffile.TiffFile("c.ome.tif") as file:
        series = [each.asarray() for each in file.series]
    for actual, expected in zip(series, [STACK[:, :2], STACK[0, 2], STACK[1, 2, :3, :4]], strict=True):
        assert_same(actual, expected)
    assert values(root_of("c.ome.tif"), "Channel", "Name") == ["DAPI", "GFP", "DAPI", "GFP"]


def test_a_thumbnail_between_series_leaves_each_with_its_own_pages():
    pictures = [noise((60, 80)), noise((7, 9, 3)), noise((60, 80), seed=1)]
    with tifffile.TiffWriter("a.ome.tif") as file:
        for number, picture in enumerate(pictures):
            file.write(picture, subfiletype=number % 2, metadata={"Name": str(number)})
    assert pixweld("run", "invert()", "a.ome.tif", "-o", "b.ome.tif").stderr == ""
    with tifffile.TiffFile("b.ome.tif") as file:
        assert [each.name for each in file.series] == ["0", "2"]
        assert_same(file.series[1].asarray(), ~pictures[2])


def test_a_pyramid_has_the_sizes_that_its_annotation_lists():
    levels = {"Namespace": "openmicroscopy.org/PyramidResolution", "1": "32 16"}
    with tifffile.TiffWriter("a.ome.tif") as file:
        file.write(noise((2, 32, 64)), subifds=1, tile=(16, 16), metadata={"MapAnnotation": levels})
        file.write(noise((2, 16, 32)), subfiletype=1, tile=(16, 16))
    assert pixweld("run", "crop(0, 0, 50, 20)", "a.ome.tif", "-o", "b.ome.tif").stderr == ""
    with tifffile.TiffFile("b.ome.tif") as file:
        assert [level.shape for level in file.series[0].levels] == [(2, 20, 50), (2, 10, 25)]
    assert root_of("b.ome.tif").find(".//{*}M").text == "25 10"
