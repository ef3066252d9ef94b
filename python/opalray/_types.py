"""Names for what a type checker cannot know more of."""

from typing import Any, TypeAlias

#: A pointer, struct, callback or library of cffi's, or a value on its way into one.
CData: TypeAlias = Any
#: An array of NumPy, CuPy, PyTorch or JAX, or nested lists. They have no type in common.
Array: TypeAlias = Any
#: An option's value: a flag, number, text, path or array, a sequence of those, or None.
Value: TypeAlias = Any
