"""Times the way from a NumPy array to a picture in Opalray and in PyVista, on this machine.

Both draw the same field with the same ramp, camera, size and step, unlit. The first picture
includes setting up and uploading. Further ones orbit, and end with their pixels in an array.
"""

import argparse
import importlib
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import opalray
from numpy.typing import NDArray

Array = NDArray[Any]  # or CuPy's like of it
Draw = Callable[[float], Array]  # the picture from an azimuth, in radians
SIZE = (1920, 1080)
STEP_VOXELS = 0.5
# Opacity for each 1/64 of the side, over values from 0 to 255.
RAMP = ((0, 0.0), (40, 0.0), (255, 0.6))
COLOR = (1.0, 0.6, 0.3)


def make_field(side: int) -> NDArray[np.uint8]:
    z, y, x = (axis.astype(np.float32) * (2 / side) - 1 for axis in np.ogrid[:side, :side, :side])
    waves = np.sin(9 * x) * np.cos(7 * y) + np.sin(8 * z)
    field: NDArray[np.uint8] = (127 * np.abs(waves) * (x * x + y * y + z * z < 0.9)).astype(
        np.uint8
    )
    return field


def eye_at(azimuth: float, side: int) -> tuple[float, ...]:
    return tuple(side * (0.5 + 2.2 * np.array([np.sin(azimuth), -np.cos(azimuth), 0.3])))


def start_opalray(field: Array, out: Array | None = None) -> Draw:
    side = len(field)
    points = " ".join(f"{value} {opacity}" for value, opacity in RAMP)
    with tempfile.TemporaryDirectory() as folder:
        function = Path(folder, "ramp.vp")
        function.write_text(
            f"1\n0\n1\n0\n0\n1\n6 {points}\n4 0 1 255 1\n4 0 {COLOR[0]} {COLOR[1]} {COLOR[2]}\n"
        )
        scene = opalray.Scene(
            field, tf=function, opacity_unit=side / 64, step=STEP_VOXELS, size=SIZE
        )
        scene.set(target=[side / 2] * 3, fov=30, background=(0, 0, 0), eye=eye_at(0, side))
        scene.orbit()  # which reads the function while it is there

    def draw(azimuth: float) -> Array:
        scene.set(eye=eye_at(azimuth, side))
        if out is None:
            return np.asarray(scene.render())
        scene.render_into(out)
        return out

    return draw


def start_pyvista(field: NDArray[np.uint8]) -> Draw:
    pyvista, side = importlib.import_module("pyvista"), len(field)
    grid = pyvista.ImageData(dimensions=field.shape)
    grid.point_data["field"] = field.ravel()
    plotter = pyvista.Plotter(off_screen=True, window_size=list(SIZE))
    plotter.background_color = "black"
    actor = plotter.add_volume(
        grid, show_scalar_bar=False, shade=False, opacity_unit_distance=side / 64
    )
    opacity, color = actor.prop.GetScalarOpacity(), actor.prop.GetRGBTransferFunction()
    opacity.RemoveAllPoints()
    color.RemoveAllPoints()
    for value, level in RAMP:
        opacity.AddPoint(value, level)
        color.AddRGBPoint(value, *COLOR)
    actor.prop.SetInterpolationTypeToLinear()
    actor.mapper.SetAutoAdjustSampleDistances(False)
    actor.mapper.SetSampleDistance(STEP_VOXELS)

    def draw(azimuth: float) -> Array:
        plotter.camera_position = [eye_at(azimuth, side), [side / 2] * 3, (0, 0, 1)]
        plotter.render()
        return np.asarray(plotter.screenshot(return_img=True))

    return draw


def measure(name: str, start: Callable[[], Draw], pictures: int) -> Array:
    began = time.perf_counter()
    draw = start()
    first = draw(0.3)
    times = [time.perf_counter() - began]
    for turn in range(pictures):
        began = time.perf_counter()
        draw(0.4 + 0.1 * turn)
        times.append(time.perf_counter() - began)
    print(f"{name:32} {1e3 * times[0]:10.1f} {1e3 * statistics.median(times[1:]):12.2f}")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=512, help="voxels a side (default 512)")
    parser.add_argument("--pictures", type=int, default=30, help="after the first (default 30)")
    given = parser.parse_args()
    field = make_field(given.side)
    backend = opalray.Scene().backend  # so that starting CUDA is not timed
    print(f"{'':32} {'first, ms':>10} {'further, ms':>12}")
    ours = measure(f"Opalray, {backend}", lambda: start_opalray(field), given.pictures)
    if backend == "cuda":
        cupy = importlib.import_module("cupy")
        tensor, out = cupy.asarray(field), cupy.zeros((*SIZE[::-1], 4), np.uint8)
        measure("  from the GPU", lambda: start_opalray(tensor), given.pictures)
        measure("  from and to the GPU", lambda: start_opalray(tensor, out), given.pictures)
    importlib.import_module("pyvista").Plotter(off_screen=True).close()  # nor is importing VTK
    theirs = measure("PyVista", lambda: start_pyvista(field), given.pictures)
    error = np.mean((ours[..., :3].astype(float) - theirs[..., :3]) ** 2)
    print(f"The two first pictures are {10 * np.log10(255**2 / error):.1f} dB apart.")


if __name__ == "__main__":
    main()
