"""sparse_pyramid.py SIDE OUT.ome.zarr: writes a vast OME-Zarr pyramid that is nearly all empty.

It holds 27 balls of uint16, on a lattice. None is over 120 voxels wide in any level, so they shrink
in the finest ones, and there is little to store.
"""

import itertools
import json
import sys
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CHUNK = 64
Chunks = dict[tuple[int, ...], NDArray[np.uint16]]


def add_ball(chunks: Chunks, centre: NDArray[np.float64], radius: float, value: int) -> None:
    """The centre and the radius are in the level's voxels."""
    ends = [range(int(c - radius - 1) // CHUNK, int(c + radius + 1) // CHUNK + 1) for c in centre]
    for key in itertools.product(*ends):
        z, y, x = (np.arange(CHUNK) + 0.5 + k * CHUNK - c for k, c in zip(key, centre, strict=True))
        distance = np.sqrt(z[:, None, None] ** 2 + y[:, None] ** 2 + x**2)
        ball = (value * np.clip(radius + 0.5 - distance, 0, 1)).astype(np.uint16)
        chunks[key] = np.maximum(chunks.get(key, ball), ball)


def write_level(folder: Path, side: int, scale: int) -> None:
    folder.mkdir(parents=True)
    array = {
        "zarr_format": 2,
        "shape": [side // scale] * 3,
        "chunks": [CHUNK] * 3,
        "dtype": "<u2",
        "compressor": {"id": "zlib", "level": 1},
        "fill_value": 0,
        "order": "C",
        "filters": None,
    }
    (folder / ".zarray").write_text(json.dumps(array))
    chunks: Chunks = {}
    for number, place in enumerate(itertools.product((0.2, 0.5, 0.8), repeat=3)):
        radius = min(side / 20 / scale, 60)
        add_ball(chunks, np.array(place) * side / scale + 0.25, radius, 2000 + 60 * number)
    for key, voxels in chunks.items():
        (folder / ".".join(map(str, key))).write_bytes(zlib.compress(voxels.tobytes(), 1))


def write_pyramid(side: int, store: Path) -> None:
    scales = [2**level for level in range((side // CHUNK).bit_length())]
    datasets = []
    for level, scale in enumerate(scales):
        write_level(store / str(level), side, scale)
        steps = [
            {"type": "scale", "scale": [scale] * 3},
            {"type": "translation", "translation": [(scale - 1) / 2] * 3},
        ]
        datasets.append({"path": str(level), "coordinateTransformations": steps})
    axes = [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    image = {"version": "0.4", "axes": axes, "datasets": datasets}
    (store / ".zgroup").write_text(json.dumps({"zarr_format": 2}))
    (store / ".zattrs").write_text(json.dumps({"multiscales": [image]}))


if __name__ == "__main__":
    write_pyramid(int(sys.argv[1]), Path(sys.argv[2]))
