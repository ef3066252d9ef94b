"""Missing values, and the look that each kind of content gets by default."""

import json
from pathlib import Path

import numpy as np
import pytest
import zarr
from program import assert_voxels, blob, covered, draw, from_above, info, noise, succeed
from writers import write_nifti, write_nrrd, write_vti

ABOVE = from_above(11.5, 11.5, 24)


def hues(picture):
    """Which of red, green and blue clearly lead in some pixels."""
    ordered = np.sort(picture, axis=2)
    return set(picture.argmax(axis=2)[ordered[..., 2] > ordered[..., 1] + 30])


@pytest.mark.parametrize("fill", [-999, -9999, 1e20, 1e30, 9.96921e36, -3.4e38])
def test_a_sentinel_is_missing_as_nan_is(fill):
    values = 280 + 20 * blob()
    values[:6] = np.nan
    np.save("nan.npy", values)
    np.save("fill.npy", np.nan_to_num(values, nan=fill))
    assert assert_voxels("fill.npy", values)["missing_value"] == pytest.approx(fill)
    assert covered(draw("nan.npy")) > 0.02
    assert (draw("fill.npy") == draw("nan.npy")).all()
    assert info("fill.npy", "--missing", "none")["missing_voxels"] == 0


@pytest.mark.parametrize("value", [-1000, -1024, 0, 3000])
def test_a_plateau_of_real_data_is_no_sentinel(value):
    values = 100 + noise(8, 8, 8, dtype=np.float32)
    values[:4] = value
    np.save("a.npy", values)
    assert_voxels("a.npy", values)
    assert_voxels(["a.npy", "--missing", value], np.where(values == value, np.nan, values))


def test_zarr_follows_the_cf_conventions():
    values = noise(3, 4, 5, dtype=np.int16)
    values[0, 0] = -32767
    array = zarr.array(values, store="a.zarr", fill_value=-32767)
    array.attrs.update(_ARRAY_DIMENSIONS=list("zyx"), scale_factor=0.5, add_offset=200, units="K")
    expected = np.where(values < 0, np.nan, values / 2 + 200)
    assert assert_voxels("a.zarr", expected)["value_units"] == ["K"]


@pytest.mark.parametrize("mode", ["composite", "mip"])
def test_every_cluster_of_a_thresholded_map_keeps_its_cells(mode):
    values = np.full((24, 24, 24), np.nan, np.float32)
    values[10, 4, 4], values[8:12, 12:16, 12:14] = 8, 8
    np.save("a.npy", values)
    assert draw("a.npy", "--mode", mode, "--lighting", "off", *ABOVE).any(axis=2).sum() == 9 * 16


def test_a_series_that_starts_uniform_is_clear_at_first():
    np.save("a.npy", [300 + 100 * t * blob() for t in range(20)])
    assert not draw("a.npy").any()
    assert 0.02 < covered(draw("a.npy", "--frame", 19)) < 0.3
    np.save("constant.npy", np.full((4, 4, 4), 7))
    assert not draw("constant.npy").any()


def test_a_vector_field_shows_its_magnitude():
    jet = np.stack([3 * blob(), -4 * blob(), 0 * blob()], axis=3)
    write_vti("a.vti", U=jet)
    write_vti("length.vti", U=5 * blob())
    assert info("a.vti", "--channel", "magnitude")["max"] == pytest.approx(5)
    assert abs(draw("a.vti") - draw("length.vti", "--colormap", "viridis")).max() <= 1


def test_a_signed_field_is_no_ct():
    pressure = 1500 * (blob((7, 12, 12), 4) - blob((17, 12, 12), 4))
    np.save("p.npy", pressure)
    assert info("p.npy")["content"] == "scalar field"
    assert hues(draw("p.npy")) == {0, 2}
    np.save("well.npy", -blob())
    assert hues(draw("well.npy")) == {2} and covered(draw("well.npy")) < 0.3
    np.save(
        "ct.npy", np.select([blob() > 0.6, blob() > 0.1], [900, 40], -1000) + noise(24, 24, 24) % 20
    )
    assert info("ct.npy")["content"] == "ct"


def test_a_solid_lies_away_from_the_background():
    np.save("orbital.npy", blob((7, 12, 12), 4) - blob((17, 12, 12), 4))
    picture = draw("orbital.npy", "--iso", 0.5, "--iso", -0.5, *ABOVE)
    assert picture[46, 30].any() and picture[46, 70].any()
    assert covered(picture) < 0.15
    np.save("well.npy", 10 - blob())
    np.save("hill.npy", blob())
    well, hill = draw("well.npy", "--iso", 9.5, *ABOVE), draw("hill.npy", "--iso", 0.5, *ABOVE)
    assert (well.any(axis=2) != hill.any(axis=2)).sum() <= 4


def test_labels_of_any_number_get_colours_of_their_own():
    labels = np.zeros((24, 24, 24), np.uint32)
    for place, label in enumerate([5001, 5002, 4000000]):
        labels[4:20, 4:20, 1 + 8 * place : 7 + 8 * place] = label
    write_nrrd("a.nrrd", labels)
    colours = draw("a.nrrd", *ABOVE)[48, [16, 48, 80]]
    assert min(abs(colours[i] - colours[i - 1]).max() for i in range(3)) > 20


def test_overlapping_segments_both_show_in_their_colours():
    layers = np.stack([blob((9, 12, 12)) > 0.4, blob((15, 12, 12)) > 0.4], axis=3).astype(np.uint8)
    keys = "".join(
        f"Segment{i}_Name:=s{i}\nSegment{i}_Layer:={i}\nSegment{i}_LabelValue:=1\n"
        f"Segment{i}_Color:={colour}\n"
        for i, colour in enumerate(["0 1 0", "0 0 1"])
    )
    write_nrrd("a.seg.nrrd", layers, "kinds: list domain domain domain\n" + keys)
    np.save("scan.npy", blob(radius=8))
    assert hues(draw("a.seg.nrrd", *ABOVE)) == {1, 2}
    assert hues(draw("scan.npy", "--color", "1,1,1", "--mask", "a.seg.nrrd", *ABOVE)) == set()
    assert hues(draw("scan.npy", "--color", "1,1,1", "--labels", "a.seg.nrrd", *ABOVE)) == {1, 2}


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.txt", "# FreeSurfer\n0 none 0 0 0 0\n1 liver 0 255 0 0\n"),
        ("a.label", '0 0 0 0 0 0 0 "Clear"\r\n1 0 255 0 1 1 1 "the liver"\r\n'),
        ("a.tsv", "index\tname\tcolor\n1\tliver\t#00ff00\n2\tspleen\t#ff0000\n"),
    ],
)
def test_a_table_beside_the_file_colours_its_labels(name, table):
    write_nifti("a.nii.gz", (blob() > 0.4).astype(np.uint8))
    Path(name).write_text(table)
    assert hues(draw("a.nii.gz")) == {1}


@pytest.mark.parametrize(
    "look", [[], ["--preset", "fire"], ["--tf", "ramp.vp"], ["--colormap", "hot"]]
)
def test_a_range_works_with_every_look(look):
    Path("ramp.vp").write_text("1\n0\n0.5\n0.1\n0.2\n10\n4 0 0 1 1\n4 0 1 1 1\n4 0 1 1 1\n")
    np.save("a.npy", 100 * blob())
    view = ("a.npy", *look, "--eye", "0,-150,0")
    wide, narrow = (covered(draw(*view, "--range", ends)) for ends in ("5,50", "60,100"))
    assert wide > 2 * narrow > 0


def test_a_step_is_saved_as_one_for_slicer():
    Path("step.vp").write_text("1\n0\n0.5\n0.1\n0.2\n10\n8 0 0 5 0 5 1 9 1\n4 0 1 1 1\n4 0 1 1 1\n")
    np.save("a.npy", blob())
    succeed("render", "a.npy", "--tf", "step.vp", "--save-tf", "a.vp.json")
    saved = json.loads(Path("a.vp.json").read_text())["volumeProperties"][0]["components"][0]
    places = [point["x"] for point in saved["scalarOpacity"]["points"]]
    assert places == pytest.approx([0, 5, 5, 9]) and places[1] < places[2]


@pytest.mark.parametrize("look", [[], ["--iso", 0.4]])
@pytest.mark.parametrize("wild", [1e7, 1e14])
def test_one_wild_voxel_leaves_the_rest_lit(look, wild):
    values = blob((24, 24, 24), 12, 48)
    pictures = []
    for corner in (1, wild):
        values[1, 1, 1] = corner
        np.save("a.npy", values)
        pictures.append(draw("a.npy", *look, *from_above(24, 24, 30)))
    assert pictures[0].max() > 150
    assert np.abs(pictures[0] - pictures[1]).max() <= 10  # the fitted look moves a little
