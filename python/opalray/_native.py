"""The C library, loaded when first needed. Calls into it release the GIL."""

import functools
import importlib
import os
from typing import Any

from ._errors import exception_for
from ._paths import ROOT, default_environment, load_opengl
from ._types import CData

ffi: Any = importlib.import_module("._abi", __package__).ffi


@functools.cache
def library() -> CData:
    for name, value in default_environment().items():
        os.environ.setdefault(name, value)
    load_opengl()
    # cffi would close it at exit, under any thread that still draws.
    return ffi.dlopen(str(ROOT / "lib" / "libopalray-session.so.0"), os.RTLD_NOW | os.RTLD_NODELETE)


def sized(struct: str, **fields: CData) -> CData:
    """A struct that starts with its size."""
    return ffi.new(f"{struct} *", {"struct_size": ffi.sizeof(struct), **fields})


def call(function: str, *arguments: CData) -> None:
    """Adds the error argument, and raises what it reports."""
    err = ffi.new("opr_error *")
    status = getattr(library(), function)(*arguments, err)
    if status:
        raise exception_for(text_of(library().opr_status_name(status)), text_of(err.message))


def encode(text: str | os.PathLike[str], argument: str) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"`{argument}` holds a null character")
    return encoded


def text_of(pointer: CData) -> str:
    return os.fsdecode(ffi.string(pointer)) if pointer else ""


def take_text(function: str, *arguments: CData) -> str:
    """For a function whose last output is a string that the caller frees."""
    out = ffi.new("char **")
    call(function, *arguments, out)
    try:
        return text_of(out[0])
    finally:
        library().free(out[0])
