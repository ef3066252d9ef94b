"""What slices show, against closed forms."""

import nibabel
import numpy as np
import pytest
from dicom_writer import write_series
from program import blob, covered, draw, run
from pytest import approx
from writers import write_nifti, write_vti

SIDE = 230  # pixels; a slice takes 200 of them, so a voxel of a 20-voxel cube takes 10
Z, Y, X = np.mgrid[:20, :20, :20].astype(np.float32)
BARE = ("--size", f"{SIDE}x{SIDE}", "--legend=off", "--scale-bar=off", "--text-size", 4)


def cut(*words, layout="xy"):
    return draw(*words, *BARE, "--layout", layout)


def at(picture, across, up):
    """The pixel whose centre lies 0.05 voxels right of and above these indices."""
    return picture[SIDE - 1 - round(20 + 10 * up), round(20 + 10 * across)]


def field(name, values):
    write_vti(name, f=values)
    return name


@pytest.mark.parametrize("layout", ["xy", "xz", "yz"])
def test_a_linear_field_has_its_own_greys(layout):
    name = field("ramp.vti", 2 * X + 3 * Y + 5 * Z)
    picture = cut(name, "--slice-range", "0,255", "--cursor", "4,7,11.5", layout=layout)
    for a, b in ((3, 4), (15.5, 6), (8, 17)):
        u, v = a + 0.05, b + 0.05
        x, y, z = {"xy": (u, v, 11.5), "xz": (u, 7, v), "yz": (4, u, v)}[layout]
        assert at(picture, a, b) == approx([2 * x + 3 * y + 5 * z] * 3, abs=0.6)


def test_a_patient_is_seen_as_radiologists_see_one():
    values = np.zeros_like(X)
    values[:, 14:, 14:] = 100  # right and anterior, as NIfTI counts
    write_nifti("corner.nii", values)
    picture = cut("corner.nii", layout="axial")
    assert at(picture, 2, 17)[0] == 255
    assert at(picture, 17, 17)[0] == at(picture, 2, 2)[0] == 0


def test_the_first_slice_is_an_acquired_one_of_a_tilted_stack():
    values = np.where(Z == 10, 200, 0).astype(np.int16)
    c, s = np.cos(0.3), np.sin(0.3)
    grid = np.array([[1, 0, 0, 0], [0, c, -5 * s, 0], [0, s, 5 * c, 0], [0, 0, 0, 1]])
    nibabel.save(nibabel.Nifti1Image(values.T, grid), "tilted.nii")
    words = ("tilted.nii", "--slice-range", "0,255")
    assert (cut(*words, layout="axial")[30:200, 30:200] == 200).all()
    across = cut(*words, "--slice-axes", "world", layout="axial")[30:200, 115, 0]
    assert across.max() > 190 and across.min() == 0


def test_the_window_is_the_files_or_a_named_one():
    values = np.full((3, 20, 20), 100, np.int16)
    write_series("stated", values, Modality="CT", WindowCenter=150, WindowWidth=201)
    write_series("bare", values, Modality="CT")
    for words, width, level in (
        (["stated"], 200, 149.5),
        (["bare"], 400, 40),
        (["stated", "--slice-window", "bone"], 1800, 400),
        (["stated", "--slice-window", "lung"], 1500, -600),
    ):
        expected = 255 * ((100 - level) / width + 0.5)
        assert at(cut(*words), 9, 9)[0] == approx(expected, abs=1.5)


def test_a_slab_shows_the_maximum_within_it():
    name = field("rising.vti", 10 * Z)
    for slab, expected in ((0, 80), (4, 100), (5.9, 100), (6, 110), (1e9, 190)):
        picture = cut(name, "--slice-range", "0,255", "--cursor", "9,9,8", "--slab", slab)
        assert at(picture, 9, 9)[0] == expected


def test_an_overlay_shows_over_white_and_is_clear_below_its_range():
    ground = (field("bone.vti", 0 * X + 900), "--slice-range", "0,500")
    overlay = (field("pet.vti", X), "--colormap", "viridis", "--range", "8,16")
    picture = cut(*ground, *overlay, "--slice-opacity", "0.5")
    assert (at(picture, 7.5, 9) == 255).all()
    assert at(picture, 12, 9) == approx((np.array([33, 145, 140]) + 255) / 2, abs=2)
    assert at(picture, 18, 9) == approx((np.array([253, 231, 37]) + 255) / 2, abs=1)


def test_a_signed_map_is_clear_on_both_sides_of_zero():
    ground = (field("t1.vti", 0 * X + 100), "--slice-range", "0,255")
    picture = cut(*ground, field("z.vti", X - 10), "--colormap", "balance", "--threshold", "3.1")
    assert all((at(picture, x, 9) == 100).all() for x in (7, 10, 13))
    red, blue = at(picture, 13.2, 9), at(picture, 6.7, 9)
    assert red[0] > red[2] + 20 and blue[2] > blue[0] + 20


def test_a_diverging_map_has_its_middle_at_zero_however_sparse_the_values():
    values = np.zeros((40, 40, 40), np.float32)
    values[20, 4:12, 4:12], values[20, 28:34, 28:34] = 6, -6
    values[10:18, 4:12, 4:12] = 6
    picture = cut(field("sparse.vti", values), "--colormap", "balance")
    assert at(picture, 10, 10).min() > 225
    assert at(picture, 15, 15).argmax() == 2 and at(picture, 3.5, 3.5).argmax() == 0


def test_labels_are_filled_outlined_or_hidden():
    ground = (field("t1.vti", 0 * X + 100), "--slice-range", "0,255")
    block = (abs(X - 9.5) < 4) & (abs(Y - 9.5) < 4)
    labels = (
        "--labels",
        field("atlas.vti", 7 * block.astype(np.uint8)),
        "--label-color",
        "7,1,0,0",
    )
    filled = cut(*ground, *labels)
    assert at(filled, 9, 9) == approx([0.4 * 255 + 60, 60, 60], abs=1)
    assert (at(filled, 5.4, 9) == 100).all()
    outlined = cut(*ground, *labels, "--slice-labels", "outline")
    assert list(at(outlined, 5.5, 9)) == [255, 0, 0]
    assert (at(outlined, 5.4, 9) == 100).all() and (at(outlined, 9, 9) == 100).all()
    assert (cut(*ground, *labels, "--hide-labels", "7") == cut(*ground)).all()


def test_slices_lie_along_and_across_a_ruler():
    name = field("diagonal.vti", 4 * (X + Y + Z))
    words = (name, "--slice-range", "0,255", "--ruler", "2,2,2,12,12,12", "--slice-axes", "ruler")
    across = cut(*words, "--slice-view", "7,7,7,4")
    assert np.median(across) == 84 and (across == 84).mean() > 0.95
    along = cut(*words, "--slice-view", "7,7,7,4", layout="xz")
    assert np.ptp(along[60, 20:100, 0]) <= 1 and along[60, 60, 0] < along[170, 60, 0] - 10


def test_four_up_is_made_of_the_same_panes():
    words = (field("ramp.vti", 2 * X + 3 * Y + 5 * Z), *BARE, "--crosshair", "off")
    words += ("--eye", "60,-50,40")
    four = draw(*words, "--size", f"{2 * SIDE}x{2 * SIDE}", "--layout", "four")
    for layout, row, column in (("xy", 0, 0), ("3d", 0, 1), ("xz", 1, 0), ("yz", 1, 1)):
        pane = four[row * SIDE :, column * SIDE :][1 : SIDE - 1, 1 : SIDE - 1]
        assert (pane == draw(*words, "--layout", layout)[1:-1, 1:-1]).all()


def test_the_scale_bar_has_its_length_over_anything():
    words = (field("white.vti", 0 * X + 9), "--slice-range", "0,1", "--slice-view", "9,9,9,2")
    words += ("--size", f"{SIDE}x{SIDE}", "--layout", "xy", "--scale-bar-length", "3")
    bar = draw(*words, "--ruler", "3,3.5,10,9,3.5,10")[SIDE - 4, :100]
    assert (bar == 242).all(axis=1).sum() == 60


def test_rays_stop_at_a_slice_in_3d():
    fog = "1\n0\n1\n0\n0\n1\n4 0 0.1 255 0.1\n4 0 1 255 1\n8 0 1 0 0 255 1 0 0\n"
    with open("fog.vp", "w") as file:
        file.write(fog)
    words = (field("even.vti", 0 * X + 200), "--tf", "fog.vp", "--slice-range", "0,255")
    words += ("--eye", "9.5,9.5,99", "--target", "9.5,9.5,0", "--up", "0,1,0", "--ortho", "30")
    for z in (16, 9):
        picture = draw(*words, "--slice-plane", "xy", "--cursor", f"0,0,{z}")
        assert picture[48, 48, 1] == approx(200 * 0.9 ** (19.5 - z), abs=2)
        assert (picture[4, 4] == 0).all()


def test_an_overlay_shows_through_an_opaque_volume():
    write_nifti("head.nii", 100 * (blob(radius=10) > 0.35).astype(np.float32))
    write_nifti("z.nii", 8 * blob(radius=2))
    words = ("head.nii", "--iso", "50", "z.nii", "--colormap", "viridis", "--range", "3,8")
    words += ("--eye", "-12,-80,12", "--target", "-12,-12,12")
    alone, hidden, seen = (
        draw(*words[:3], *words[-4:]),
        draw(*words, "--see-through", 0),
        draw(*words),
    )
    assert abs(hidden - alone).max() <= 8
    changed = abs(seen - hidden).max(axis=2) > 30
    assert changed[48, 48] and 0 < changed.mean() < 0.1 * covered(alone)


def test_slices_need_what_they_follow():
    done = run(
        "render", field("a.vti", X), "--layout", "four", "--slice-axes", "mesh", "-o", "a.png"
    )
    assert done.returncode == 1 and "follow mesh 1" in done.stderr
