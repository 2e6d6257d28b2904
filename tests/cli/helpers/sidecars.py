"""Writes small maps with sidecar files, and checks how GDAL reads them."""

import warnings
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image
from rasterio.crs import CRS
from rasterio.errors import NotGeoreferencedWarning
from rasterio.transform import Affine
from support import noise

WORLD_FILE = "30\n0\n0\n-20\n500015\n3999990\n"
PLACE = Affine(30, 0, 500000, 0, -20, 4000000)
UTM = CRS.from_epsg(32633)
HALF = "resize(scale=0.5)"


def open_by_gdal(*arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        return rasterio.open(*arguments, **options)


def save_plain(path, *sidecars):
    """Writes 12x8 grey pixels. Each of `sidecars` is a file's name and its content."""
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(noise((8, 12))).save(path)
    for name, content in sidecars:
        Path(path).with_name(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def save_geotiff(path, dtype="uint8", count=1, scaling=None, **options):
    """Writes a 12x8 GeoTIFF, and returns the file still open for more metadata."""
    Path(path).parent.mkdir(exist_ok=True)
    if not {"gcps", "rpcs"} & options.keys():
        options = {"crs": UTM, "transform": PLACE} | options
    file = open_by_gdal(path, "w", "GTiff", 12, 8, count, dtype=dtype, **options)
    if scaling:
        file.scales, file.offsets = [scaling[0]], [scaling[1]]
    file.write(noise((count, 8, 12), dtype))
    return file


def aux_xml(dataset="", band=""):
    return f'<PAMDataset>{dataset}<PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>'


def seen(path, *names):
    """Returns the attributes `names` of the dataset that GDAL opens, or the value itself for one name."""
    with open_by_gdal(path) as file:
        values = [getattr(file, name) for name in names]
    return values if len(names) > 1 else values[0]


def assert_placed(path, place, move=None):
    """Checks that the file's geotransform is `place` after `move`.

    `move` maps positions in the file to positions in the image whose geotransform is `place`.
    """
    found, place, move = (
        np.reshape(tuple(each), (3, 3))
        for each in [seen(path, "transform"), place, move or Affine.identity()]
    )
    np.testing.assert_allclose(found, place @ move, rtol=1e-14, atol=1e-9)


def contents_of(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}
