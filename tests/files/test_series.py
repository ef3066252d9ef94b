"""Series of files, and the axes of arrays."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from program import assert_voxels, blob, draw, info, noise, refusal, succeed
from writers import write_nifti, write_nrrd, write_vti

WRITERS = {
    "vti": lambda path, values: write_vti(path, T=values),
    "nii.gz": write_nifti,
    "nrrd": write_nrrd,
    "npy": np.save,
    "tif": tifffile.imwrite,
}


@pytest.fixture(autouse=True)
def folder(in_scratch_folder):
    Path("run").mkdir()


@pytest.mark.parametrize("extension", WRITERS)
def test_volumes_in_a_folder_are_frames_in_the_order_of_their_numbers(extension):
    values = noise(4, 1, 5, 6, 7)
    for number, frame in zip([0, 5, 10, 100], values, strict=True):
        WRITERS[extension](f"run/step_{number}.{extension}", frame[0])
    assert_voxels("run", values)
    assert_voxels(f"run/step_1*.{extension}", values[2:])
    assert info(f"run/step_%d.{extension}")["frames"] == 4


def test_a_collection_gives_the_order_and_the_times():
    values = noise(3, 1, 5, 6, 7)
    for name, frame in zip("cab", values, strict=True):
        write_vti(f"run/{name}.vti", T=frame[0])
    sets = "".join(
        f'<DataSet timestep="{time}" file="run/{name}.vti"/>'
        for name, time in [("a", 0.5), ("b", 1e1), ("c", 0)]
    )
    Path("run.pvd").write_text(
        f'<VTKFile type="Collection"><Collection>{sets}</Collection></VTKFile>'
    )
    assert assert_voxels("run.pvd", values)["frame_times"] == [0, 0.5, 10]
    Path("run/a.vti").unlink()
    assert "a.vti" in refusal("run.pvd", "--frame", 1)


@pytest.mark.parametrize(
    "name", ["a_t{t}_c{c}_z{z}.tif", "Z{z:03}-T{t:02}-CH{c}.png", "img_channel{c}_time{t}_z{z}.tif"]
)
def test_names_that_count_time_channel_and_slice(name):
    values = noise(3, 2, 11, 6, 7)
    for t, c, z in np.ndindex(values.shape[:3]):
        Image.fromarray(values[t, c, z]).save("run/" + name.format(t=t + 1, c=c, z=z))
    assert_voxels("run", values)


def test_numbers_without_words_need_axes():
    values = noise(3, 1, 4, 6, 7)
    for t, z in np.ndindex(3, 4):
        tifffile.imwrite(f"run/a_{t}_{z}.tif", values[t, 0, z])
    assert "what they count is unclear" in refusal("run")
    assert_voxels(["run", "--axes", "tzyx"], values)


def test_positions_are_not_stacked():
    for position, z in np.ndindex(2, 3):
        tifffile.imwrite(f"run/pos{position}_z{z}.tif", noise(6, 7))
    assert "several places" in refusal("run")
    assert info("run/pos1_*")["size"] == [7, 6, 3]


@pytest.mark.parametrize("extension", ["png", "tif"])
def test_slices_without_a_file_stay_empty(extension):
    values = noise(8, 6, 7, dtype=np.uint8)
    for z in [0, 1, 2, 5, 6, 7]:
        Image.fromarray(values[z]).save(f"run/{z + 1}.{extension}")
    expected = values.astype(float)
    expected[3:5] = np.nan
    assert_voxels("run", expected)


def test_a_step_of_another_size_is_named():
    for step in range(3):
        np.save(f"run/step{step}.npy", noise(5, 6, 7 + step % 2))
    assert "step1.npy: has 8x6x5" in refusal("run", "--frame", 1)


def test_steps_named_one_by_one_are_played_and_not_stacked():
    names = [f"run/step_{step:04}.npy" for step in range(4)]
    for step, name in enumerate(names):
        np.save(name, blob((4 + 5 * step, 12, 12), 3))
    assert (draw(*names, "--frame", 2) == draw("run", "--frame", 2)).all()
    succeed("render", *names[1:], "--save-scene", "some.json")
    assert (draw("some.json", "--frame", 2) == draw("run/*[1-3].npy", "--frame", 2)).all()


@pytest.mark.parametrize("axes", ["czyx", "zcyx", "zyxc", "xyzt", "tyx", "cxtzy"])
@pytest.mark.parametrize("extension", ["npy", "nrrd"])
def test_axes_correct_any_array(axes, extension):
    if extension == "nrrd" and len(axes) == 5:
        fields = "kinds: domain domain domain list time\n"
        write = lambda path, values: write_nrrd(path, values, fields)  # noqa: E731
    else:
        write = WRITERS[extension]
    values = noise(
        *[size if axis in axes else 1 for axis, size in zip("tczyx", range(2, 7), strict=True)]
    )
    write(f"a.{extension}", np.ascontiguousarray(np.einsum(f"tczyx->{axes}", values)))
    assert "axes" not in assert_voxels([f"a.{extension}", "--axes", axes], values)["assumed"]


def test_axes_correct_a_stack():
    values = noise(5, 6, 7)
    tifffile.imwrite("a.tif", values, metadata=None)
    assert_voxels(["a.tif", "--axes", "tyx"], values[:, None, None])
    assert "one letter for each" in refusal("a.tif", "--axes", "tczyx")


def test_a_slicer_sequence_is_a_time_series():
    values = noise(3, 1, 5, 6, 7)
    fields = (
        "kinds: list domain domain domain\naxis 0 index type:=numeric\n"
        "axis 0 index values:=0 0.5 2\n"
    )
    write_nrrd("a.seq.nrrd", np.ascontiguousarray(np.moveaxis(values[:, 0], 0, 3)), fields)
    assert assert_voxels("a.seq.nrrd", values)["frame_times"] == [0, 0.5, 2]


def test_a_scene_has_one_time_unless_a_volume_pins_its_own():
    np.save("a.npy", [blob((4 + 5 * t, 6, 12), 3) for t in range(4)])
    np.save("b.npy", [blob((4 + 5 * t, 18, 12), 3) for t in range(4)])
    both = draw("a.npy", "--frame", 3, "b.npy", "--frame", 3)
    assert (draw("a.npy", "b.npy", "--frame", 3) == both).all()
    pinned = draw("a.npy", "--pin-frame", "b.npy", "--frame", 3)
    assert (pinned == draw("a.npy", "--frame", 0, "b.npy", "--frame", 3)).all()
    assert (pinned != both).any()


@pytest.mark.parametrize("name", ["a.pvd", "0.vti"])
def test_a_collection_that_lists_itself(name):
    Path(name).write_text(f'<VTKFile type="Collection"><DataSet file="{name}"/></VTKFile>')
    assert "collection" in refusal(name)


def test_a_file_that_lacks_only_its_number_is_not_dropped():
    for name in ("step.npy", "step 2.npy", "step 3.npy"):
        np.save(f"run/{name}", noise(3, 4, 5))
    assert "step.npy has no number" in refusal("run")
    assert info("run/step *.npy")["frames"] == 2
