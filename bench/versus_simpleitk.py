#!/usr/bin/env python3
"""Times loading a large CT in Opalray and in SimpleITK. Needs `pip install SimpleITK numpy`.

The scan is enlarged to 512x512x500 int16, given noise so that it compresses like a real one, and
written by SimpleITK in each format. The two then take turns to load it from the page cache, each
time in a new process. A time runs from the path to the voxels in memory, finding and sorting the
slices included; memory is what the process gains at its peak, over the voxels' bytes.
"""

import argparse
import ctypes
import multiprocessing
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import SimpleITK

SHAPE = (500, 512, 512)
VOXEL_BYTES = 2 * SHAPE[0] * SHAPE[1] * SHAPE[2]
SPACING_MM = (0.7, 0.7, 0.75)
NOISE = 12
RUNS = 5
ERROR_BYTES = 1024  # an opr_error: a status of four bytes, and then the message


def enlarge(scan: Path) -> SimpleITK.Image:
    small = SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(scan)).astype(np.int16)
    picks = [np.arange(new) * old // new for old, new in zip(small.shape, SHAPE, strict=True)]
    voxels = small[np.ix_(*picks)]
    voxels += np.random.default_rng(1).integers(-NOISE, NOISE + 1, SHAPE, dtype=np.int16)
    image = SimpleITK.GetImageFromArray(voxels)
    image.SetSpacing(SPACING_MM)
    return image


def write_series(image: SimpleITK.Image, folder: Path, compressor: str | None) -> Path:
    folder.mkdir()
    writer = SimpleITK.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    writer.SetUseCompression(compressor is not None)
    writer.SetCompressor(compressor or "")
    for z in range(image.GetDepth()):
        piece = image[:, :, z]
        tags = {
            "0008|0018": f"2.25.3{z}",
            "0008|0060": "CT",
            "0020|000d": "2.25.1",
            "0020|000e": "2.25.2",
            "0020|0013": str(z + 1),
            "0020|0032": f"0\\0\\{z * SPACING_MM[2]}",
            "0020|0037": "1\\0\\0\\0\\1\\0",
        }
        for tag, value in tags.items():
            piece.SetMetaData(tag, value)
        writer.SetFileName(str(folder / f"{z}.dcm"))
        writer.Execute(piece)
    return folder


def write_cases(scan: Path, folder: Path) -> dict[str, Path]:
    image = enlarge(scan)
    SimpleITK.WriteImage(image, folder / "ct.nii.gz")
    return {
        "DICOM": write_series(image, folder / "plain", None),
        "DICOM, lossless JPEG": write_series(image, folder / "jpeg", "JPEG"),
        "DICOM, JPEG 2000": write_series(image, folder / "jpeg2000", "JPEG2000"),
        ".nii.gz": folder / "ct.nii.gz",
    }


def memory_bytes(key: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(1024 * int(line.split()[1]) for line in lines if line.startswith(key))


def measure(load: Callable[[], object]) -> tuple[float, float]:
    before, start = memory_bytes("VmRSS"), time.perf_counter()
    kept = load()
    ms = 1000 * (time.perf_counter() - start)
    del kept
    return ms, (memory_bytes("VmHWM") - before) / VOXEL_BYTES


def time_simpleitk(path: Path) -> tuple[float, float]:
    find_series = SimpleITK.ImageSeriesReader.GetGDCMSeriesFileNames
    return measure(lambda: SimpleITK.ReadImage(find_series(str(path)) if path.is_dir() else path))


def time_opalray(path: Path, library: Path) -> tuple[float, float]:
    io = ctypes.CDLL(str(library))
    volume, err = ctypes.c_void_p(), ctypes.create_string_buffer(ERROR_BYTES)

    def load() -> None:
        opened = io.opr_volume_open(bytes(path), None, ctypes.byref(volume), err) == 0
        if not opened or io.opr_volume_load(volume, 0, 0, err) != 0:
            raise RuntimeError(err.raw[4:].partition(b"\0")[0].decode(errors="replace"))

    return measure(load)


def in_new_process(run: Callable[..., tuple[float, float]], *paths: Path) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run, *paths).result()


def summarize(runs: list[tuple[float, float]]) -> str:
    return f"{statistics.median(ms for ms, _ in runs):14.0f}{max(peak for _, peak in runs):8.2f}"


def compare(scan: Path, library: Path) -> None:
    print(f"SimpleITK {SimpleITK.Version.VersionString()}, medians of {RUNS}\n")
    print(f"{'':22}{'SimpleITK ms':>14}{'memory':>8}{'Opalray ms':>14}{'memory':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for name, path in write_cases(scan, Path(folder)).items():
            theirs, ours = [], []
            for _ in range(RUNS):
                theirs.append(in_new_process(time_simpleitk, path))
                ours.append(in_new_process(time_opalray, path, library))
            print(f"{name:22}{summarize(theirs)}{summarize(ours)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    library = Path(__file__).resolve().parent.parent / "build" / "lib" / "libopalray-io.so"
    parser.add_argument("scan", type=Path, help="a CT that SimpleITK can read")
    parser.add_argument("--library", type=Path, default=library, help="default: the one in build")
    options = parser.parse_args()
    try:
        compare(options.scan, options.library)
    except (RuntimeError, OSError) as error:
        sys.exit(f"versus_simpleitk: {error}")


if __name__ == "__main__":
    main()
