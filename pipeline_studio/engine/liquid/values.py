"""How a template reads and compares values.

python-liquid changes these rules between releases. A saved template must keep its results, so they are stated here.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any

from liquid import NOTHING, Undefined
from liquid.drops.undefined import Blank, Empty

_NUMBER = int | float
COMPUTED = ("size", "first", "last")  # Liquid gives these for any list


class Missing(Undefined):
    """A variable or field that does not exist."""

    def __len__(self) -> int:
        return 0

    def __int__(self) -> int:
        return 0

    def __iter__(self) -> Iterator[object]:
        return iter(())


MISSING = Missing("", (0, 0, 0), "", "")  # type: ignore[arg-type]


def item(value: Any, key: Any) -> object:
    """`value.key` or `value[key]`."""
    if isinstance(value, Undefined):
        return MISSING
    if hasattr(value, "__liquid_getattr__"):  # a forloop
        found = value.__liquid_getattr__(key, None) if value.__liquid_hasattr__(key, None) else NOTHING
        return MISSING if found is NOTHING else found
    if not isinstance(value, str):
        with suppress(LookupError, TypeError):
            return value[key]
    if key == "size" and isinstance(value, Sized):
        return len(value)
    if key == "first":
        return first(value, MISSING)
    return last(value, MISSING) if key == "last" else MISSING


def first(value: object, default: object = None) -> object:
    if isinstance(value, Mapping):
        return next(iter(value.items()), default)
    return value[0] if value and isinstance(value, list | tuple | range) else default


def last(value: object, default: object = None) -> object:
    return value[-1] if value and isinstance(value, list | tuple | range) else default


def rounds(value: object) -> Sequence[object]:
    """What a loop over the value goes through."""
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, str):
        return [value] if value else []
    return value if isinstance(value, Sequence) else []


def number(value: object) -> int | float:
    """Anything that is not wholly a number counts as 0."""
    if isinstance(value, str):
        for kind in (int, float):
            with suppress(ValueError):
                return kind(value)
    return value if isinstance(value, int | float) else 0


def is_truthy(value: object) -> bool:
    return not (value is False or value is None or isinstance(value, Undefined))


def equal(left: object, right: object) -> bool:
    if isinstance(left, Blank | Empty) and isinstance(right, Blank | Empty):
        return type(left) is type(right)
    if isinstance(left, Blank) or isinstance(right, Blank):
        return left == right
    return isinstance(left, bool) == isinstance(right, bool) and left == right


def less(left: Any, right: Any) -> bool:
    if _are_ordered(left, right):
        return bool(left < right)
    if left is None or right is None or isinstance(left, Undefined) or isinstance(right, Undefined):
        return False
    raise TypeError(f"< and > cannot compare {_kind(left)} with {_kind(right)}")


def less_or_equal(left: Any, right: Any) -> bool:
    if not (is_truthy(left) and is_truthy(right)) or left is True or right is True:
        return False
    return bool(left <= right) if _are_ordered(left, right) else equal(left, right)


def contains(left: object, right: object) -> bool:
    if not (is_truthy(left) and is_truthy(right)):
        return False
    if isinstance(left, str):
        return str(right) in left
    if isinstance(left, (list, Collection)):  # a list is told much sooner
        return right in left
    raise TypeError(f"contains needs a text, a list or an object on its left, not {_kind(left)}")


def _are_ordered(left: object, right: object) -> bool:
    return isinstance(right, str) if isinstance(left, str) else isinstance(left, _NUMBER) and isinstance(right, _NUMBER)


def _kind(value: object) -> str:
    kinds: dict[Any, str] = {str: "a text", bool: "true or false", _NUMBER: "a number", Sequence: "a list"}
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), "an object")
