#!/usr/bin/env python3
"""Times Opalray's CPU back end against VTK's vtkFixedPointVolumeRayCastMapper.

Both draw the benchmark's four scenes (docs/performance.md), lit, with the same threads, picture
size, cameras and sample distance. Needs `pip install vtk numpy`, and Mesa or another OpenGL.

On both sides only the casting of rays is timed. For Opalray that is the `ms` of `opalray bench`.
For VTK it is the time from the mapper's VolumeMapperRenderStartEvent to its
VolumeMapperRenderEndEvent, which enclose its threads and nothing else: gradients, shading tables
and the min-max volume are made before the first, and the image goes to OpenGL after the second.
Each view is also drawn once before it is timed.

VTK gets voxels from 0 to at most 32767. Its tables have no more entries than that, and it has a
faster loop for values that need no shift or scale.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import vtk
from numpy.typing import NDArray
from vtk.util import numpy_support


@dataclass(frozen=True)
class Scan:
    """Opacity per mm rises from 0 at the value `low` to `top` at `high`."""

    name: str
    file: str
    low: float
    high: float
    top: float


# These repeat scenes.c and scenes.h.
SCANS = (
    Scan("stent", "cta_stent.nrrd", 250, 800, 0.5),
    Scan("skull", "ct_skull_phantom.nrrd", 150, 600, 0.5),
    Scan("head", "mri_head.nii.gz", 30, 150, 0.04),
    Scan("heptane", "sim_heptane.mha", 5, 250, 0.02),
)
COLORS = ((0.8, 0.4, 0.3), (1.0, 1.0, 0.9))
ANGLES = (0.3, 1.1, 2.2, 4.0)
STEP_VOXELS = 0.5
AMBIENT, DIFFUSE = 0.25, 0.75

TOP_LEVEL = 32767
MAX_THREADS = 64  # VTK would quietly use no more
MAX_RUNS = 21
ALLOWANCE_MS = 500


class BenchError(Exception):
    """A failure that the user can mend."""


@dataclass(frozen=True)
class Scene:
    """A resampled scan, with the ends of its ramp in the image's own levels."""

    image: vtk.vtkImageData
    low: float
    high: float
    top: float


@dataclass(frozen=True)
class Result:
    """Means over the views of one scene."""

    name: str
    vtk_ms: float
    opalray_ms: float

    @property
    def ratio(self) -> float:
        return self.vtk_ms / self.opalray_ms


def read_scan(path: Path) -> vtk.vtkImageData:
    readers = {
        ".nrrd": vtk.vtkNrrdReader,
        ".gz": vtk.vtkNIFTIImageReader,
        ".mha": vtk.vtkMetaImageReader,
    }
    reader = readers[path.suffix]()
    reader.SetFileName(str(path))
    reader.Update()
    if reader.GetErrorCode() or not reader.GetOutput().GetPointData().GetScalars():
        raise BenchError(f"{path}: VTK cannot read it; check --scans")
    return reader.GetOutput()


def resample_axis(values: NDArray[np.float32], axis: int, size: int) -> NDArray[np.float32]:
    """Interpolates linearly at the centres of `size` voxels that span the same length."""
    old_size = values.shape[axis]
    position = np.clip((np.arange(size) + 0.5) * old_size / size - 0.5, 0, old_size - 1)
    shape = [size if i == axis else 1 for i in range(3)]
    weight = (position % 1).astype(np.float32).reshape(shape)
    result: NDArray[np.float32] = values.take(np.floor(position).astype(int), axis)
    result += weight * (values.take(np.ceil(position).astype(int), axis) - result)
    return result


def make_scene(scan: Scan, folder: Path, side: int) -> Scene:
    source = read_scan(folder / scan.file)
    shape = source.GetDimensions()[::-1]
    extents_mm = [n * mm for n, mm in zip(shape, source.GetSpacing()[::-1], strict=True)]
    voxel_mm = max(extents_mm) / side
    scalars = numpy_support.vtk_to_numpy(source.GetPointData().GetScalars())
    values = scalars.reshape(shape).astype(np.float32)
    for axis in (2, 1, 0):
        size = max(math.floor(extents_mm[axis] / voxel_mm + 0.5), 1)
        values = resample_axis(values, axis, size)

    least = float(values.min())
    gain = TOP_LEVEL / (float(values.max()) - least)
    levels = np.rint((values - least) * gain).astype(np.uint16)
    image = vtk.vtkImageData()
    image.SetDimensions(*levels.shape[::-1])
    image.SetSpacing(voxel_mm, voxel_mm, voxel_mm)
    image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(levels.ravel(), deep=True))
    return Scene(image, (scan.low - least) * gain, (scan.high - least) * gain, scan.top)


def make_property(scene: Scene) -> vtk.vtkVolumeProperty:
    opacity = vtk.vtkPiecewiseFunction()
    opacity.AddPoint(scene.low, 0)
    opacity.AddPoint(scene.high, scene.top)
    color = vtk.vtkColorTransferFunction()
    color.AddRGBPoint(scene.low, *COLORS[0])
    color.AddRGBPoint(scene.high, *COLORS[1])
    volume_property = vtk.vtkVolumeProperty()
    volume_property.SetScalarOpacity(opacity)
    volume_property.SetScalarOpacityUnitDistance(1)
    volume_property.SetColor(color)
    volume_property.SetInterpolationTypeToLinear()
    volume_property.ShadeOn()
    volume_property.SetAmbient(AMBIENT)
    volume_property.SetDiffuse(DIFFUSE)
    volume_property.SetSpecular(0)
    return volume_property


def make_volume(scene: Scene, threads: int) -> vtk.vtkVolume:
    mapper = vtk.vtkFixedPointVolumeRayCastMapper()
    mapper.SetInputData(scene.image)
    mapper.SetNumberOfThreads(threads)
    mapper.AutoAdjustSampleDistancesOff()
    mapper.LockSampleDistanceToInputSpacingOff()
    mapper.SetImageSampleDistance(1)
    mapper.SetSampleDistance(STEP_VOXELS * scene.image.GetSpacing()[0])
    mapper.IntermixIntersectingGeometryOff()
    volume = vtk.vtkVolume()
    volume.SetMapper(mapper)
    volume.SetProperty(make_property(scene))
    return volume


def make_renderer(volume: vtk.vtkVolume) -> vtk.vtkRenderer:
    light = vtk.vtkLight()
    light.SetLightTypeToHeadlight()
    light.SetAmbientColor(1, 1, 1)
    renderer = vtk.vtkRenderer()
    renderer.AddLight(light)
    renderer.TwoSidedLightingOn()
    renderer.AddVolume(volume)
    return renderer


def aim(camera: vtk.vtkCamera, image: vtk.vtkImageData, angle: float) -> None:
    diagonal_mm = math.hypot(*image.GetDimensions()) * image.GetSpacing()[0]
    forward = (math.cos(angle), math.sin(angle), -0.35)
    reach = 1.3 * diagonal_mm / math.hypot(*forward)
    centre = image.GetCenter()
    camera.SetFocalPoint(*centre)
    camera.SetPosition(*(c - reach * f for c, f in zip(centre, forward, strict=True)))
    camera.SetViewUp(0, 0, 1)
    camera.SetViewAngle(30)
    camera.SetClippingRange(0.1 * diagonal_mm, 3 * diagonal_mm)


def casting_ms(window: vtk.vtkRenderWindow, mapper: vtk.vtkVolumeMapper) -> float:
    """Draws a frame, and gives the part of its time that went on casting rays."""
    marks: list[float] = []
    observers = [
        mapper.AddObserver(event, lambda *_: marks.append(time.perf_counter()))
        for event in ("VolumeMapperRenderStartEvent", "VolumeMapperRenderEndEvent")
    ]
    window.Render()
    for observer in observers:
        mapper.RemoveObserver(observer)
    if len(marks) != 2:
        raise BenchError("VTK did not cast its rays in one pass; check that it has an OpenGL")
    return (marks[1] - marks[0]) * 1000


def median_ms(window: vtk.vtkRenderWindow, mapper: vtk.vtkVolumeMapper) -> float:
    """As in measure.c: a warm-up, then runs until there are enough or the allowance is used."""
    casting_ms(window, mapper)
    times: list[float] = []
    while len(times) < MAX_RUNS and sum(times) < ALLOWANCE_MS:
        times.append(casting_ms(window, mapper))
    return statistics.median(times)


def save_picture(window: vtk.vtkRenderWindow, path: Path) -> None:
    grabber = vtk.vtkWindowToImageFilter()
    grabber.SetInput(window)
    grabber.ShouldRerenderOff()
    writer = vtk.vtkPNGWriter()
    writer.SetInputConnection(grabber.GetOutputPort())
    writer.SetFileName(str(path))
    writer.Write()
    if writer.GetErrorCode():
        raise BenchError(f"{path}: cannot write it; check --pictures")


def measure_vtk(scan: Scan, options: argparse.Namespace) -> float:
    scene = make_scene(scan, options.scans, options.voxels)
    volume = make_volume(scene, options.threads)
    renderer = make_renderer(volume)
    window = vtk.vtkRenderWindow()
    window.OffScreenRenderingOn()
    window.SetMultiSamples(0)
    window.SetSize(*options.size)
    window.AddRenderer(renderer)
    times = []
    for view, angle in enumerate(ANGLES):
        aim(renderer.GetActiveCamera(), scene.image, angle)
        times.append(median_ms(window, volume.GetMapper()))
        if options.pictures:
            save_picture(window, options.pictures / f"vtk-{scan.name}-{view}.png")
    window.Finalize()
    return statistics.mean(times)


def measure_opalray(options: argparse.Namespace) -> dict[str, float]:
    """Gives the time of each lit scene, by name."""
    width, height = options.size
    command = [options.opalray, "bench", "--backend", "cpu", "--scenes-only", "--json"]
    command += ["--scans", str(options.scans), "--size", f"{width}x{height}"]
    command += ["--voxels", str(options.voxels)]
    environment = os.environ | {"OMP_NUM_THREADS": str(options.threads)}
    run = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    if run.returncode:
        raise BenchError(f"{options.opalray} bench failed with status {run.returncode}")
    return {s["name"]: s["ms"] for s in json.loads(run.stdout)["scenes"] if s["lit"]}


def measure(options: argparse.Namespace) -> list[Result]:
    if options.pictures:
        options.pictures.mkdir(parents=True, exist_ok=True)
    ours = measure_opalray(options)
    results = []
    for scan in SCANS:
        print(f"measuring {scan.name} with VTK", file=sys.stderr)
        results.append(Result(scan.name, measure_vtk(scan, options), ours[scan.name]))
    return results


def mean_ratio(results: list[Result]) -> float:
    return statistics.geometric_mean(r.ratio for r in results)


def print_json(results: list[Result], options: argparse.Namespace) -> None:
    report = {
        "vtk_version": vtk.vtkVersion.GetVTKVersion(),
        "size": options.size,
        "threads": options.threads,
        "voxels": options.voxels,
        "scenes": [vars(r) | {"ratio": r.ratio} for r in results],
        "ratio": mean_ratio(results),
    }
    print(json.dumps(report, indent=2))


def print_table(results: list[Result], options: argparse.Namespace) -> None:
    width, height = options.size
    print(f"VTK {vtk.vtkVersion.GetVTKVersion()}, {width}x{height}, threads: {options.threads}\n")
    print(f"{'':16}{'vtk_ms':>12}{'opalray_ms':>12}{'times as fast':>16}")
    for r in results:
        print(f"{r.name:16}{r.vtk_ms:12.1f}{r.opalray_ms:12.1f}{r.ratio:16.2f}")
    print(f"{'geometric mean':40}{mean_ratio(results):16.2f}")


def picture_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9][0-9]*)x([1-9][0-9]*)", text)
    if not match:
        raise argparse.ArgumentTypeError("give a size such as 1920x1080")
    return int(match[1]), int(match[2])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    program = str(Path(__file__).resolve().parent.parent / "build" / "opalray")
    cores = min(len(os.sched_getaffinity(0)), MAX_THREADS)
    add = parser.add_argument
    add("--scans", metavar="DIR", type=Path, required=True, help="the benchmark's scans")
    add("--opalray", metavar="PATH", default=program, help="default build/opalray")
    add("--size", metavar="WxH", type=picture_size, default=(1920, 1080), help="default 1920x1080")
    add("--threads", metavar="N", type=int, default=cores, help="default: one for each core")
    add("--voxels", metavar="N", type=int, default=512, help="the longest side (default 512)")
    add("--pictures", metavar="DIR", type=Path, help="save VTK's pictures here")
    add("--json", action="store_true", help="print JSON")
    options = parser.parse_args()
    if not 1 <= options.threads <= MAX_THREADS:
        parser.error(f"--threads must be from 1 to {MAX_THREADS}")
    return options


def main() -> None:
    options = parse_options()
    try:
        results = measure(options)
    except (BenchError, OSError) as error:
        sys.exit(f"versus_vtk: {error}")
    (print_json if options.json else print_table)(results, options)


if __name__ == "__main__":
    main()
