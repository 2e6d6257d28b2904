"""Writes and reads georeferenced rasters with GDAL, through rasterio."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import rasterio
from rasterio.enums import Resampling

PLACE = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 500_000, 0, -10, 4_000_000)}


def write_map(
    path,
    bands,
    mask=None,
    colors=None,
    overviews=(),
    internal_mask=True,
    items=None,
    resampling=Resampling.average,
    **options,
):
    """Writes a GeoTIFF and returns `bands`, which is C x H x W. `mask` is true where a pixel is valid."""
    count, height, width = bands.shape
    options = {"driver": "GTiff", **PLACE, **options}
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=internal_mask),
        rasterio.open(
            path, "w", width=width, height=height, count=count, dtype=bands.dtype, **options
        ) as file,
    ):
        if colors:
            file.write_colormap(1, colors)
        file.write(bands)
        file.update_tags(**items or {})
        if mask is not None:
            file.write_mask(mask)
        if overviews:
            file.build_overviews(list(overviews), resampling)
    return bands


def read_map(path, level=None):
    """Returns the channels of the image or of an overview, and where the first channel is valid."""
    with rasterio.open(path, **{} if level is None else {"overview_level": level}) as file:
        return file.read(), file.read_masks(1) > 0


def factors_of(path):
    """Returns the reduction factor of each overview."""
    with rasterio.open(path) as file:
        return file.overviews(1)


def block_means(bands, factor):
    """Averages each square of `factor` by `factor` pixels of a C x H x W array."""
    count, height, width = bands.shape
    return bands.reshape(count, height // factor, factor, width // factor, factor).mean(
        (2, 4), dtype=np.float64
    )


def assert_cloud_optimized(path):
    python = Path("/usr/bin/python3")
    if (
        not python.exists()
        or subprocess.run([python, "-c", "import osgeo_utils"], capture_output=True).returncode
    ):
        pytest.skip("GDAL's Python utilities (python3-gdal) are not installed")
    validator = "osgeo_utils.samples.validate_cloud_optimized_geotiff"
    result = subprocess.run(
        [python, "-m", validator, "--full-check=yes", path], capture_output=True, text=True
    )
    assert "is a valid cloud optimized GeoTIFF" in result.stdout, result.stdout + result.stderr
    assert "warnings" not in result.stdout, result.stdout
