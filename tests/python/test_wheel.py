"""A repaired wheel works outside the checkout, with none of the system's libraries."""

import os
import re
import subprocess
import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]

# What every Linux has, by the manylinux standard.
BASIC = (
    r"(ld-linux|lib(c|m|dl|rt|pthread|resolv|z|expat|gcc_s|stdc\+\+|X11|xcb|Xau|Xdmcp|bsd|md)\.so)"
)


def run(*words, **variables):
    environment = {**os.environ, "PYTHONPATH": "", **variables}
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_stands_alone(blobs):
    # The other tests run the optimised code and CUDA, which would take minutes to compile again.
    quick = (
        "--config-settings=cmake.build-type=None",
        "--config-settings=cmake.define.OPALRAY_CUDA=OFF",
    )
    run(ROOT / "scripts" / "wheel", "wheels", *quick)
    run(sys.executable, "-m", "venv", "--system-site-packages", "home")
    run("home/bin/pip", "install", "--no-index", *Path("wheels").glob("*.whl"))
    site = next(Path("home").resolve().glob("lib/*/site-packages"))
    for binary in (site / "opalray/bin/opalray", *site.glob("opalray/lib/*")):
        listed = run("ldd", binary, LD_LIBRARY_PATH=str(site / "opalray/glvnd"))
        paths = [Path(path).resolve() for path in re.findall(r"=> (\S+)", listed)]
        assert [p for p in paths if site not in p.parents and not re.match(BASIC, p.name)] == []

    np.save("a.npy", blobs)
    Path("a.obj").write_text("v 0 0 8\nv 30 0 8\nv 30 25 8\nf 1 2 3\n")
    run("home/bin/opalray", "render", "a.npy", "a.obj", "--size", "40x30", "-o", "command.png")
    script = "import opalray; opalray.render('a.npy', mesh='a.obj', size=(40, 30)).save('own.png')"
    run("home/bin/python", "-c", script)
    assert np.array_equal(Image.open("own.png"), Image.open("command.png"))

    # These formats' libraries are loaded on demand.
    np.savez("a.npz", field=blobs)
    with h5py.File("a.h5", "w") as file:
        file["field"] = blobs
    with netCDF4.Dataset("a.nc", "w", format="NETCDF3_CLASSIC") as file:
        axes = [file.createDimension(*axis) for axis in zip("zyx", blobs.shape, strict=True)]
        file.createVariable("field", "f4", axes)[:] = blobs
    for name in ("a.npz", "a.h5", "a.nc"):
        assert "32 26 20" in run("home/bin/opalray", "info", name)
        script = f"import opalray; opalray.open('{name}'); print(open('/proc/self/maps').read())"
        assert not re.search(
            r" /usr/lib/\S*lib(zip|hdf5|netcdf)", run("home/bin/python", "-c", script)
        )

    # With only its own copies of OpenGL's libraries, which find no driver.
    script = "import opalray; print(opalray.render('a.npy', size=(40, 30)))"
    bare = {"LD_LIBRARY_PATH": str(site / "opalray/glvnd"), "__EGL_VENDOR_LIBRARY_DIRS": "/none"}
    assert "40x30" in run("home/bin/python", "-c", script, **bare)
