"""Writes the module by which cffi knows the C API: digest_headers.py HEADER_FOLDER OUT.py"""

import re
import sys
from pathlib import Path

import cffi

HEADERS = ("base", "facts", "volume", "transfer", "render", "filter", "io", "document", "session")

# The start of DLPack's DLManagedTensor, and the one function of the C library that is needed.
FOREIGN = """
typedef struct {
    void *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} DLTensor;
void free(void *);
"""


def declarations(header: str) -> str:
    """Without what only a compiler understands."""
    header = re.sub(r"^#ifdef __cplusplus.*?^#e(ndif|lse)", "", header, flags=re.S | re.M)
    header = re.sub(r"^#(.*\\\n)*.*", "", header, flags=re.M)
    return re.sub(r"\bOPR_API\b|__attribute__\(\(.*\)\)", "", header)


def main(folder: str, output: str) -> None:
    ffi = cffi.FFI()
    for name in HEADERS:
        ffi.cdef(declarations(Path(folder, f"{name}.h").read_text(encoding="utf-8")))
    ffi.cdef(FOREIGN)
    ffi.set_source("opalray._abi", None)
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
