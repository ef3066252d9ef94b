"""What stays unread is recognised, and the message names what converts it."""

import zipfile
from pathlib import Path

import h5py
import netCDF4
import pytest
from program import noise, refusal


@pytest.mark.parametrize(
    ("name", "start", "tool"),
    [
        ("a.czi", b"ZISRAWFILE", "bfconvert"),
        ("a.nd2", b"\xda\xce\xbe\x0a", "bfconvert"),
        ("a.lif", b"\x70\0\0\0", "bfconvert"),
        ("a.PAR", b"# === DATA DESCRIPTION FILE ===", "dcm2niix"),
        ("a.vtu", b'<VTKFile type="UnstructuredGrid"/>', "Resample"),
        ("a.vtk", b"# vtk DataFile Version 3.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\n", "Resample"),
    ],
)
def test_by_their_start_or_name(name, start, tool):
    Path(name).write_bytes(start + b" " * 2000)
    assert tool in refusal(name)


def test_the_voxels_beside_a_par_file():
    Path("a.PAR").touch()
    noise(9, 9, 9).tofile("a.REC")
    assert "dcm2niix" in refusal("a.REC")


def test_minc_is_not_taken_for_what_it_is_built_on():
    with h5py.File("two.mnc", "w") as file:
        file["minc-2.0/image/0/image"] = noise(5, 6, 7)
    with netCDF4.Dataset("one.mnc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("zspace", 5)
        file.createVariable("image-max", "f8", "zspace")[:] = 1
    assert "mnc2nii" in refusal("one.mnc")
    assert "mnc2nii" in refusal("two.mnc")


def test_any_other_archive():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("scan/1.dcm", "")
    assert "unpack" in refusal("a.zip")
