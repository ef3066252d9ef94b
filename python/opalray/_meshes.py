"""Meshes from arrays."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import to_host
from ._native import ffi, sized
from ._types import Array, CData


class Mesh(NamedTuple):
    vertices: NDArray[np.float32]
    faces: NDArray[np.uint32] | None
    colors: NDArray[np.float32] | None

    def describe(self) -> CData:
        """It points into this mesh."""

        def pointer(kind: str, array: NDArray[Any] | None) -> CData:
            return ffi.cast(kind, 0 if array is None else array.ctypes.data)

        return sized(
            "opr_mesh_arrays",
            vertex_count=len(self.vertices),
            triangle_count=0 if self.faces is None else len(self.faces),
            positions=pointer("float *", self.vertices),
            indices=pointer("uint32_t *", self.faces),
            colors=pointer("float *", self.colors),
        )

    def write_ply(self, path: Path) -> None:
        names = "x y z" if self.colors is None else "x y z red green blue"
        faces = np.empty((0, 3), np.uint32) if self.faces is None else self.faces
        lines = [
            "ply\nformat binary_little_endian 1.0\ncomment SPACE=LPS",
            f"element vertex {len(self.vertices)}",
            *(f"property float {name}" for name in names.split()),
            f"element face {len(faces)}\nproperty list uint uint vertex_indices\nend_header\n",
        ]
        columns = [self.vertices] if self.colors is None else [self.vertices, self.colors]
        rows = np.insert(faces, 0, 3, axis=1).astype("<u4")
        path.write_bytes(
            "\n".join(lines).encode() + np.hstack(columns).astype("<f4").tobytes() + rows.tobytes()
        )


def rows_of_three(array: Array, argument: str, kinds: str) -> NDArray[Any]:
    rows: NDArray[Any] = to_host(array)
    if rows.dtype.kind not in kinds:
        raise TypeError(f"`{argument}` cannot hold {rows.dtype}")
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise ValueError(f"`{argument}` must have rows of three, but its shape is {rows.shape}")
    return rows


def mesh_of(vertices: Array, faces: Array, colors: Array) -> Mesh:
    points = np.array(rows_of_three(vertices, "source", "uif"), np.float32, order="C")
    if faces is not None:
        faces = rows_of_three(faces, "faces", "ui")
        if faces.size and (faces.min() < 0 or faces.max() >= len(points)):
            raise ValueError(f"`faces` must count the vertices, from 0 to {len(points) - 1}")
        faces = np.array(faces, np.uint32, order="C")
    if colors is not None:
        colors = rows_of_three(colors, "colors", "uif")
        if len(colors) != len(points):
            raise ValueError(f"`colors` has {len(colors)} rows, for {len(points)} vertices")
        colors = np.array(
            colors / 255 if colors.dtype == np.uint8 else colors, np.float32, order="C"
        )
    return Mesh(points, faces, colors)
