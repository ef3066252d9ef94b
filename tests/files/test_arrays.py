"""Files of named arrays: HDF5, NetCDF and NumPy's archives."""

import time
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from program import (
    assert_cuts_are_refused,
    assert_voxels,
    info,
    noise,
    placed,
    refusal,
    run,
    succeed,
)
from pytest import approx

NETCDF_KINDS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]


def write_hdf5(path, values, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("v", data=values, **options)


def write_netcdf(path, kind, coordinates, values, **attributes):
    """`coordinates` maps each dimension to its values and their unit."""
    with netCDF4.Dataset(path, "w", format=kind) as file:
        for (name, (at, unit)), size in zip(coordinates.items(), values.shape, strict=True):
            file.createDimension(name, None if name == "time" else size)
            if at is not None:
                file.createVariable(name, "f8", name)[:] = at
                file[name].units = unit
        fill = attributes.pop("_FillValue", None)
        variable = file.createVariable("v", values.dtype, list(coordinates), fill_value=fill)
        variable.setncatts(attributes)
        variable.set_auto_maskandscale(False)
        variable[:] = values


def bare(*names):
    return dict.fromkeys(names, (None, None))


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "i2", "u4", ">i4", "i8", "f2", ">f4", "f8"])
def test_hdf5_types(dtype):
    values = (noise(5, 6, 7) // 2).astype(dtype)
    write_hdf5("a.h5", values)
    assert_voxels("a.h5", values, placed())


@pytest.mark.parametrize(
    "options",
    [
        {"chunks": (2, 4, 3)},
        {"compression": "gzip", "shuffle": True, "fletcher32": True},
        {"scaleoffset": 0},
    ],
)
def test_hdf5_storage(options):
    write_hdf5("a.h5", noise(5, 6, 7), **options)
    assert_voxels("a.h5", noise(5, 6, 7))


def test_hdf5_booleans_are_a_mask():
    write_hdf5("a.h5", noise(5, 6, 7) > 99)
    assert_voxels("a.h5", noise(5, 6, 7) > 99)


def test_a_missing_filter_is_named():
    write_hdf5("a.h5", noise(5, 6, 7), compression="lzf")
    assert "lzf" in refusal("a.h5")


def test_the_largest_array_opens_and_the_others_are_named():
    with h5py.File("a.h5", "w", userblock_size=512) as file:
        file["particles"] = np.zeros((5000, 3))
        file["fields/density"] = noise(5, 6, 7)
        file["fields/coarse"] = noise(3, 3, 4)
        file["title"] = "text"
    assert_voxels("a.h5", noise(5, 6, 7))
    assert "fields/coarse" in succeed("info", "a.h5").stderr
    for name in ("coarse", "fields/coarse", "/fields/coarse"):
        assert_voxels(["a.h5", "--array", name], noise(3, 3, 4))
    assert "fields/density" in refusal("a.h5", "--array", "heat")


def test_hdf5_dimension_labels_and_scales():
    values = noise(7, 2, 6, 5)
    with h5py.File("a.h5", "w") as file:
        file["v"] = values
        for dimension, label in zip(file["v"].dims, "xtyz", strict=True):
            dimension.label = label
    assert_voxels("a.h5", values.transpose(1, 3, 2, 0)[:, None])
    with h5py.File("b.h5", "w") as file:
        file["v"] = noise(5, 6, 7)
        for axis, (name, size, step) in enumerate([("k", 5, 3), ("j", 6, 2), ("i", 7, 0.5)]):
            file[name] = 10 + step * np.arange(size)
            file[name].make_scale()
            file["v"].dims[axis].attach_scale(file[name])
    assert_voxels("b.h5", noise(5, 6, 7), placed((0.5, 2, 3), (10, 10, 10)))


def test_axes_correct_an_array():
    write_hdf5("a.h5", noise(5, 6, 7, 2))
    assert_voxels(["a.h5", "--axes", "xyzt"], noise(5, 6, 7, 2).T[:, None])


def test_fijis_voxel_size():
    with h5py.File("a.h5", "w") as file:
        file["t0/channel0"] = noise(5, 6, 7)
        file["t0/channel0"].attrs["element_size_um"] = [3, 2, 1]
    assert info("a.h5")["spacing"] == approx([0.001, 0.002, 0.003])


@pytest.mark.parametrize("kind", NETCDF_KINDS)
def test_netcdf_packing_fill_coordinates_and_time(kind):
    stored = noise(3, 5, 6, 7, dtype=np.int16)
    stored[:, 1, 2] = -999
    coordinates = {
        "time": ([100, 106, 112], "hours since 1900-01-01"),
        "z": (0.5 * np.arange(5), "km"),
        "y": (1000 + 20 * np.arange(6), "m"),
        "x": (10 * np.arange(7), "m"),
    }
    packing = {"scale_factor": 0.5, "add_offset": 200.0, "_FillValue": -999}
    write_netcdf("a.nc", kind, coordinates, stored, units="K", long_name="Heat", **packing)
    with netCDF4.Dataset("a.nc") as file:
        expected = file["v"][:].filled(np.nan)
    found = assert_voxels("a.nc", expected[:, None], placed((1e4, 2e4, 5e5), (0, 1e6, 0)))
    assert found["frame_times"] == [0, 6 * 3600, 12 * 3600]
    assert (found["channel_names"], found["value_units"]) == (["Heat"], ["K"])
    assert_cuts_are_refused("a.nc")


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_netcdf_dimensions_go_by_their_names(kind):
    write_netcdf("a.nc", kind, bare("x", "y", "z"), noise(5, 6, 7, dtype=np.float32))
    assert assert_voxels("a.nc", noise(5, 6, 7).T, placed())["unit"] is None


def test_weather_has_north_and_the_sky_up():
    coordinates = {
        "level": ([200, 500, 850, 1000], "hPa"),
        "lat": (60 - 2 * np.arange(6), "degrees_north"),
        "lon": ((354 + 2 * np.arange(7)) % 360, "degrees_east"),
    }
    write_netcdf("a.nc", "NETCDF4", coordinates, noise(4, 6, 7))
    found = assert_voxels("a.nc", noise(4, 6, 7), placed((2, -2, -2), (354, 60, 6)))
    assert found["unit"] is None


def test_unsigned_bytes_in_classic_netcdf():
    values = noise(5, 6, 7, dtype=np.uint8)
    write_netcdf("a.nc", "NETCDF3_CLASSIC", bare(*"zyx"), values.view("i1"), _Unsigned="true")
    assert_voxels("a.nc", values)


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_coordinates_and_their_bounds_are_no_fields(kind):
    with netCDF4.Dataset("a.nc", "w", format=kind) as file:
        for name, size in zip(["y", "x", "corner"], (6, 7, 4), strict=True):
            file.createDimension(name, size)
        file.createVariable("lat", "f4", ("y", "x")).bounds = "lat_bounds"
        file.createVariable("lat_bounds", "f4", ("y", "x", "corner"))[:] = 1
        file.createVariable("sea", "f4", ("y", "x"))[:] = noise(6, 7)
        file["sea"].coordinates = "lon lat"
    assert_voxels("a.nc", noise(6, 7))


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("dtype", ["i2", "i4", "f4", "f8"])
def test_what_was_never_written_is_missing(kind, dtype):
    with netCDF4.Dataset("a.nc", "w", format=kind) as file:
        for name, size in zip("zyx", (5, 6, 7), strict=True):
            file.createDimension(name, size)
        file.createVariable("v", dtype, list("zyx"))[:3] = noise(3, 6, 7)
        expected = file["v"][:].astype(float).filled(np.nan)
    assert_voxels("a.nc", expected)


def test_a_folder_of_steps_plays():
    Path("run").mkdir()
    values = noise(3, 1, 5, 6, 7)
    for step, frame in enumerate(values):
        write_hdf5(f"run/out_{5 * step}.h5", frame[0])
    assert_voxels("run", values)


def test_heavy_libraries_are_loaded_only_for_their_formats(monkeypatch):
    monkeypatch.setenv("LD_DEBUG", "files")
    np.save("a.npy", noise(5, 6, 7))
    write_hdf5("a.h5", noise(5, 6, 7))
    assert "libhdf5" in succeed("info", "a.h5").stderr
    loaded = succeed("info", "a.npy").stderr
    assert [name for name in ("libhdf5", "libnetcdf", "libzip") if name in loaded] == []


def test_a_false_size_is_refused_at_once():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("v", (20000,) * 3, "f4", chunks=(8, 8, 8))[0, 0, 0] = 1
    start = time.monotonic()
    assert "claims" in refusal("a.h5")
    assert time.monotonic() - start < 1


def test_damage_is_refused_or_harmless():
    write_hdf5("whole.h5", noise(5, 6, 7), compression="gzip", fletcher32=True)
    assert_cuts_are_refused("whole.h5")
    whole, random = Path("whole.h5").read_bytes(), np.random.default_rng(1)
    for _ in range(40):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(8, len(whole), 6)] = random.integers(0, 256, 6)
        damaged.tofile("a.h5")
        assert run("info", "a.h5").returncode in (0, 1)


def test_links_to_other_places_are_not_followed():
    write_hdf5("other.h5", noise(5, 6, 7))
    with h5py.File("a.h5", "w") as file:
        file["v"] = h5py.ExternalLink("other.h5", "v")
    assert "no array" in refusal("a.h5")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_numpy_archives(save):
    values = noise(5, 6, 7)
    save("a.npz", spacing=[1, 2, 3], heat=values, other=np.asfortranarray(values[1:] // 2))
    assert_voxels("a.npz", values)
    assert_voxels(["a.npz", "--array", "other"], values[1:] // 2)
    assert_cuts_are_refused("a.npz")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_numpy_archive_is_checked_against_its_sum(save):
    save("a.npz", noise(20, 20, 20))
    damaged = bytearray(Path("a.npz").read_bytes())
    damaged[5000] ^= 1
    Path("a.npz").write_bytes(damaged)
    assert "a.npz" in refusal("a.npz")


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize(
    "limits",
    [
        {"valid_range": np.array([20, 200], np.int16)},
        {"valid_min": np.int16(20), "valid_max": np.int16(200)},
        {"valid_range": np.array([110, 200], np.float32)},  # in data values, as NCEP writes it
    ],
)
def test_values_outside_the_valid_range_are_missing(kind, limits):
    stored = noise(5, 6, 7, dtype=np.int16)
    packing = {"scale_factor": 0.5, "add_offset": 100.0}
    write_netcdf("a.nc", kind, bare("z", "y", "x"), stored, **limits, **packing)
    assert_voxels("a.nc", np.where((stored < 20) | (stored > 200), np.nan, stored / 2 + 100))
    assert_voxels(["a.nc", "--missing", "none"], stored / 2 + 100)


def test_a_frame_that_was_never_written_is_missing():
    values = noise(2, 5, 6, 7, dtype=np.float32)
    values[1] = netCDF4.default_fillvals["f4"]
    values[0, 0] = -999
    write_netcdf("a.nc", "NETCDF4", bare("time", "z", "y", "x"), values)
    assert info("a.nc")["missing_voxels"] == 6 * 7
    assert info("a.nc", "--frame", 1)["missing_voxels"] == 5 * 6 * 7
