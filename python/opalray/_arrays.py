"""Borrows NumPy's arrays, and through DLPack those of CuPy, PyTorch and JAX."""

import ctypes
import importlib
import math
from typing import Any, NamedTuple

import numpy as np

from ._native import ffi, sized
from ._types import Array, CData

# In the order of opr_type, from 1. A GPU reads only the first four in place.
TYPES = [
    "uint8",
    "int16",
    "uint16",
    "float32",
    "int8",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float64",
]
ON_CUDA = (2, 13)  # DLPack's device types for device and managed memory
DEFAULT_STREAM = 1  # DLPack's number for the stream that the renderer uses

_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Borrowed(NamedTuple):
    keeper: Any  # holds the memory
    address: int
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    gpu: int | None

    def describe(self) -> CData:
        return sized(
            "opr_ndarray",
            data=ffi.cast("void *", self.address),
            type=TYPES.index(self.dtype) + 1,
            memory=self.gpu is not None,
            dimensions=len(self.shape),
            shape=self.shape[:5],
            strides=self.strides[:5],
        )

    def is_packed(self) -> bool:
        packed = packed_strides(self.shape, np.dtype(self.dtype).itemsize)
        return all(
            n == 1 or a == b for n, a, b in zip(self.shape, self.strides, packed, strict=True)
        )

    def is_broadcast(self) -> bool:
        return any(n > 1 and not stride for n, stride in zip(self.shape, self.strides, strict=True))


def packed_strides(shape: tuple[int, ...], width: int) -> tuple[int, ...]:
    return tuple(width * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def is_on_gpu(array: Array) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in ON_CUDA


def without_gradient(array: Array) -> Array:
    return array.detach() if hasattr(array, "detach") else array


def to_host(array: Array) -> Array:
    """A NumPy array, which is a copy only if need be."""
    array = without_gradient(array)
    if is_on_gpu(array) and hasattr(array, "cpu"):
        array = array.cpu()
    elif is_on_gpu(array) and hasattr(array, "get"):
        array = array.get()
    return np.asanyarray(array)


def packed_floats(array: Array) -> Array:
    """A float32 copy of a GPU's array, made by its own library."""
    if hasattr(array, "contiguous"):
        return array.float().contiguous()
    library = importlib.import_module("cupy") if hasattr(array, "get") else None
    return library.ascontiguousarray(array, "float32") if library else array.astype("float32")


def borrow_from_gpu(array: Array) -> Borrowed:
    """Its library makes the renderer's stream wait for whatever still writes to it. A capsule that
    is not consumed keeps the memory until it goes itself."""
    capsule = without_gradient(array).__dlpack__(stream=DEFAULT_STREAM)
    tensor = ffi.cast("DLTensor *", _open_capsule(capsule, b"dltensor"))
    kind = {0: "int", 1: "uint", 2: "float", 5: "complex"}.get(tensor.code, "other")
    shape, width = tuple(tensor.shape[0 : tensor.ndim]), tensor.bits // 8
    return Borrowed(
        capsule,
        int(ffi.cast("uintptr_t", tensor.data)) + tensor.byte_offset,
        f"{kind}{tensor.bits}",
        shape,
        tuple(width * stride for stride in tensor.strides[0 : tensor.ndim])
        if tensor.strides
        else packed_strides(shape, width),
        tensor.device_id,
    )


def borrow_from_host(array: Array) -> Borrowed:
    return Borrowed(array, array.ctypes.data, array.dtype.name, array.shape, array.strides, None)


def borrow_voxels(array: Array, argument: str) -> Borrowed:
    """In place wherever the renderer can read them so. A masked array's gaps become NaN."""
    if is_on_gpu(array):
        found = borrow_from_gpu(array)
        if found.dtype.startswith("complex"):
            raise TypeError(f"`{argument}` holds complex numbers; pass their abs() or real part")
        is_readable = found.dtype in TYPES[:4] and not found.is_broadcast()
        return found if is_readable else borrow_from_gpu(packed_floats(array))
    values = to_host(array)
    if values.dtype.kind not in "buif":
        raise TypeError(
            f"`{argument}` must be a path or an array of real numbers, not {values.dtype}"
        )
    if np.ma.is_masked(values):
        values = values.astype(np.result_type(values.dtype, np.float32)).filled(np.nan)
    elif values.dtype == bool:
        values = values.view(np.uint8)
    elif values.dtype.name not in TYPES:
        values = values.astype(np.float32)
    is_odd = any(stride % values.itemsize for stride in values.strides) or not values.flags.aligned
    if is_odd or not values.dtype.isnative or borrow_from_host(values).is_broadcast():
        values = np.array(values, values.dtype.name, order="C")
    return borrow_from_host(values)
