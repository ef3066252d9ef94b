"""Python's values as the texts that options take, and back. The C library has the table."""

import difflib
import functools
import numbers
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ._errors import respell
from ._native import library, sized, text_of
from ._types import Value

OF_SCENE, OF_VOLUME, OF_MESH = range(3)


class Option(NamedTuple):
    name: str  # with dashes
    help: str
    scope: int
    numbers: int
    repeats: bool
    takes_file: bool


@functools.cache
def table() -> dict[str, Option]:
    row = sized("opr_option")
    rows: dict[str, Option] = {}
    while library().opr_option_at(len(rows), row):
        name, words = text_of(row.name), respell(text_of(row.help))
        rows[name.replace("-", "_")] = Option(
            name, words, row.scope, row.numbers, row.repeats, row.takes_file
        )
    return rows


def options() -> dict[str, str]:
    """The name of every option, with a line about it."""
    return {name: option.help for name, option in table().items()}


def option_named(name: str) -> Option:
    if name not in table():
        hint = "".join(
            f"; did you mean `{near}`?" for near in difflib.get_close_matches(name, table(), 1)
        )
        raise TypeError(f"there is no option `{name}`{hint}")
    return table()[name]


def is_sequence(value: Value) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | dict | set)


def spell(value: Value, name: str) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Real):
        return str(value).removesuffix(".0")
    if is_sequence(value):
        return ",".join(spell(part, name) for part in value)
    raise TypeError(f"`{name}` takes numbers or text, not a {type(value).__name__}")


def entries(option: Option, value: Value) -> list[str]:
    """One text, or for a repeated option one for each entry. A flat list is one entry, unless an
    entry can be a single number."""
    name = option.name.replace("-", "_")
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if not option.repeats or not is_sequence(value):
        return [spell(value, name)]
    parts = list(value)
    is_nested = all(is_sequence(part) or isinstance(part, str) for part in parts)
    if option.numbers <= 2 or (is_nested and not is_points(option, parts)):
        return [spell(part, name) for part in parts]
    return [spell(parts, name)]


def is_points(option: Option, parts: list[Any]) -> bool:
    """Whether these are the points of one ruler or angle, and not several of those."""
    has_points = option.numbers > 3 and option.numbers % 3 == 0 and bool(parts)
    return has_points and is_sequence(parts[0]) and np.shape(parts[0]) == (3,)


def number_or_text(word: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(word)
        except ValueError:
            continue
    return word


def parse(option: Option, text: str) -> Value:
    """None for an option that is left to the data."""

    def parse_entry(line: str) -> Value:
        if not option.numbers or option.takes_file:
            return {"on": True, "off": False}.get(line, line)
        words = line.split(",", option.numbers)
        values = (*map(number_or_text, words[: option.numbers]), *words[option.numbers :])
        return values[0] if len(values) == 1 else values

    if option.repeats:
        return [parse_entry(line) for line in text.split("\n") if line]
    return parse_entry(text) if text else None
