"""Stacks of pictures open as Fiji shows them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image
from program import (
    assert_cuts_are_refused,
    assert_voxels,
    blob,
    covered,
    draw,
    info,
    noise,
    refusal,
)
from pytest import approx


def quadrants(picture):
    """The brightness at the top left, top right, bottom left and bottom right."""
    return picture.sum(axis=2).reshape(2, 48, 2, 48).sum(axis=(1, 3)).ravel()


@pytest.mark.parametrize(
    ("orientation", "corner"), [(1, 1), (2, 0), (3, 2), (4, 3), (5, 2), (6, 3), (7, 1), (8, 0)]
)
def test_the_first_view_is_the_right_way_up(orientation, corner):
    values = (200 * blob((19, 4, 12), 3)).astype(np.uint8)  # stored at the top right
    tifffile.imwrite("a.tif", values, extratags=[(274, "H", 1, orientation, False)])
    assert quadrants(draw("a.tif")).argmax() == corner


def test_a_missing_slice_spacing_is_that_of_x():
    values = noise(5, 6, 7)
    sizes = {"axes": "ZYX", "PhysicalSizeX": 0.2, "PhysicalSizeY": 0.2}
    tifffile.imwrite("a.ome.tif", values, metadata=sizes)
    group = zarr.open_group("a.ome.zarr", "w")
    group.array("0", values)
    axes = [{"name": "z", "type": "space"}]
    axes += [{"name": name, "type": "space", "unit": "micrometer"} for name in "yx"]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [1, 0.2, 0.2]}]}
    group.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": [level]}]
    for path in "a.ome.tif", "a.ome.zarr":
        found = assert_voxels(path, values, np.diag([2e-4, 2e-4, 2e-4, 1]))
        assert "slice spacing" in found["assumed"]


def test_a_resolution_counts_unless_it_is_a_screens():
    tifffile.imwrite("a.tif", noise(5, 6, 7), resolution=(2e4, 2e4), resolutionunit="CENTIMETER")
    assert info("a.tif")["spacing"] == approx([5e-4] * 3)
    tifffile.imwrite("b.tif", noise(5, 6, 7), resolution=(72, 72), resolutionunit="INCH")
    assert (info("b.tif")["unit"], info("b.tif")["spacing"]) == (None, [1, 1, 1])


@pytest.mark.parametrize(
    ("keys", "function"),
    [
        ({"cf": 0, "c0": -32768, "c1": 1}, lambda x: x - 32768),
        ({"cf": 1, "c0": 1, "c1": 2, "c2": 0.5}, lambda x: 1 + 2 * x + x * x / 2),
        ({"cf": 4, "c0": 2, "c1": 0.01}, lambda x: 2 * np.exp(x / 100)),
    ],
)
def test_imagej_calibrates_values(keys, function):
    values = noise(5, 6, 7)
    tifffile.imwrite("a.tif", values, imagej=True, metadata={"axes": "ZYX", "vunit": "OD"} | keys)
    assert assert_voxels("a.tif", function(values.astype(float)))["value_units"] == ["OD"]


def test_channels_have_the_files_colours_ranges_names_and_times():
    cells = np.stack([blob((6, 12, 12), 3), blob((18, 12, 12), 3)], axis=1)
    values = np.stack([1000 * cells] * 3).astype(np.uint16)
    luts = [np.outer(color, range(256)).astype(np.uint8) for color in ([0, 0, 1], [1, 0, 0])]
    about = {"axes": "TZCYX", "LUTs": luts, "Ranges": (0, 1000, 0, 2000), "finterval": 30}
    tifffile.imwrite("a.tif", values, imagej=True, metadata=about)
    assert info("a.tif")["frame_times"] == [0, 30, 60]
    picture = draw("a.tif")
    assert picture[:, :40].max(axis=(0, 1)) == approx([0, 0, 245], abs=12)
    assert picture[:, 56:].max(axis=(0, 1)) == approx([122, 0, 0], abs=12)

    about = {"axes": "TZCYX", "Channel": {"Name": ["DAPI", "Lamin"]}, "TimeIncrement": 2}
    tifffile.imwrite("a.ome.tif", values, metadata=about | {"TimeIncrementUnit": "min"})
    found = info("a.ome.tif")
    assert (found["channel_names"], found["frame_times"]) == (["DAPI", "Lamin"], [0, 120, 240])


def test_white_is_zero_shows_the_same_ball():
    values = (200 * blob()).astype(np.uint8)
    tifffile.imwrite("black.tif", values)
    tifffile.imwrite("white.tif", 255 - values, photometric="miniswhite")
    assert covered(draw("black.tif")) > 0.02
    assert abs(draw("white.tif") - draw("black.tif")).mean() < 0.3


@pytest.mark.parametrize("extension", ["png", "tif"])
def test_a_palette_of_distinct_colours_holds_labels(extension):
    labels = np.zeros((4, 8, 8), np.uint8)
    labels[:, 1:7, :3], labels[:, 1:7, 5:] = 1, 3
    Path("s").mkdir()
    for z, plane in enumerate(labels):
        image = Image.fromarray(plane, "P")
        image.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255])
        image.save(f"s/{z}.{extension}")
    assert assert_voxels("s", labels)["content"] == "labels"
    picture = draw("s")
    assert (
        picture[:, :40].sum(axis=(0, 1)).argmax(),
        picture[:, 56:].sum(axis=(0, 1)).argmax(),
    ) == (0, 2)


def test_a_mask_without_geometry_takes_its_images_grid():
    sizes = {"axes": "ZYX", "PhysicalSizeX": 0.2, "PhysicalSizeY": 0.2, "PhysicalSizeZ": 0.3}
    mask = (blob((10, 12, 12)) > 0.4).astype(np.uint8)
    tifffile.imwrite("a.ome.tif", (200 * blob()).astype(np.uint8), metadata=sizes)
    tifffile.imwrite("sized.ome.tif", mask, metadata=sizes)
    tifffile.imwrite("bare.tif", mask)
    expected = draw("a.ome.tif", "--labels", "sized.ome.tif")
    assert (expected != draw("a.ome.tif")).any()
    assert (draw("a.ome.tif", "--labels", "bare.tif") == expected).all()


@pytest.mark.parametrize("dtype", ["u2", "f2"])
def test_zarr_in_an_archive(dtype):
    values = (noise(5, 6, 7) / 2).astype(dtype)
    values[:2, :4, :3] = 3
    options = {"chunks": (2, 4, 3), "fill_value": 3}
    with zarr.ZipStore("stored.zip", mode="w") as store:
        zarr.array(values, store=store, **options)
    zarr.array(values, store="a.zarr", dimension_separator="/", write_empty_chunks=False, **options)
    shutil.make_archive("folder.zarr", "zip", ".", "a.zarr")
    for path in ("a.zarr", "stored.zip", "folder.zarr.zip"):
        assert_voxels(path, values)
    assert_cuts_are_refused("folder.zarr.zip")


def test_half_floats_in_tiff():
    values = (noise(5, 6, 7) / 7 - 9).astype(np.float16)
    tifffile.imwrite("a.tif", values)
    assert_voxels("a.tif", values)


@pytest.mark.parametrize("bits", range(1, 16))
def test_tiff_of_any_depth(bits):
    values = np.random.default_rng(bits).integers(0, 2**bits, (5, 60, 111))
    digits = (values[..., None] >> np.arange(bits)[::-1] & 1).reshape(5, 60, -1)
    tifffile.imwrite("a.tif", np.packbits(digits, axis=2), photometric="minisblack", metadata=None)
    with tifffile.TiffFile("a.tif", mode="r+b") as file:  # packing would need imagecodecs
        for page in file.pages:
            page.tags["ImageWidth"].overwrite(111)
            page.tags["BitsPerSample"].overwrite(bits)
    assert_voxels("a.tif", values)


def test_imagejs_48_bit_rgb():
    values = 200 * noise(6, 7, 3)
    tifffile.imwrite(
        "a.tif",
        values,
        photometric="rgb",
        description="ImageJ=1.54f\nimages=3\nchannels=3\n",
        metadata=None,
    )
    assert_voxels("a.tif", values.transpose(2, 0, 1)[:, None])


@pytest.mark.parametrize("extension", ["jpg", "JPEG", "bmp"])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_folders_of_jpeg_and_bmp(extension, channels):
    Path("stack").mkdir()
    paths = [f"stack/slice {z + 8}.{extension}" for z in range(4)]
    for path, picture in zip(paths, noise(4, 26, 27, *channels, dtype=np.uint8), strict=True):
        Image.fromarray(picture).save(path)
    decoded = np.array([np.asarray(Image.open(path)) for path in paths])
    assert_voxels("stack", np.moveaxis(decoded, 3, 0) if channels else decoded)
    Path(paths[2]).write_bytes(Path(paths[2]).read_bytes()[:-90])
    assert "slice 10" in refusal("stack")
