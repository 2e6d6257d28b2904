"""Builds photographs with metadata byte by byte, and reads their tags with ExifTool."""

import io
import json
import struct
import subprocess
import zlib
from pathlib import Path

from PIL import Image
from support import noise, pixweld

XMP_MARK = b"http://ns.adobe.com/xap/1.0/\0"
NAMESPACES = {
    "t": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "Camera": "http://pix4d.com/camera/1.0",
    "dji": "http://www.dji.com/drone-dji/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "GPano": "http://ns.google.com/photos/1.0/panorama/",
    "GCamera": "http://ns.google.com/photos/1.0/camera/",
    "Container": "http://ns.google.com/photos/1.0/container/",
    "Item": "http://ns.google.com/photos/1.0/container/item/",
    "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "tiff": "http://example.org/not-tiff/",
}


def packet(attributes="", elements=""):
    """Returns an XMP packet. To catch matching by prefix, `t` is TIFF's namespace and `tiff` is not."""
    used = (name for name in NAMESPACES if f"{name}:" in attributes + elements)
    declared = " ".join(f'xmlns:{name}="{NAMESPACES[name]}"' for name in used)
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {declared} {attributes}>{elements}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>"
    ).encode()


def segment(marker, data):
    return struct.pack(">2BH", 0xFF, marker, len(data) + 2) + data


def jpeg(*segments, seed=0, size=(40, 24), **options):
    """Returns a JPEG of noise, with `segments` inserted after its start marker."""
    file = io.BytesIO()
    Image.fromarray(noise((size[1], size[0], 3), seed=seed)).save(file, "JPEG", **options)
    return file.getvalue()[:2] + b"".join(segments) + file.getvalue()[2:]


def png(chunks, pixels=None):
    """Returns a PNG with `chunks`, which maps types to data, inserted after its header chunk."""
    file = io.BytesIO()
    Image.fromarray(noise((24, 40, 3)) if pixels is None else pixels).save(file, "PNG")
    framed = (
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )
    return file.getvalue()[:33] + b"".join(framed) + file.getvalue()[33:]


def exiftool(*arguments):
    """Runs ExifTool, and returns a dictionary of tags for each file among the arguments."""
    result = subprocess.run(["exiftool", "-j", "-n", *arguments], capture_output=True, check=True)
    return [
        {name: value for name, value in file.items() if name != "SourceFile"}
        for file in json.loads(result.stdout)
    ]


def replace(pipeline, name):
    """Runs in place, which must print no warning, and returns the file's new bytes."""
    assert pixweld("run", pipeline, name, "--in-place").stderr == ""
    return Path(name).read_bytes()


def refusal(pipeline, name):
    """Runs in place, which must fail and leave the file unchanged, and returns the messages."""
    before = Path(name).read_bytes()
    messages = pixweld("run", pipeline, name, "--in-place", status=1).stderr
    assert Path(name).read_bytes() == before
    return messages
