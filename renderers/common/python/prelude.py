"""The helpers that outputs for every Python library share. Each gets only those that it uses.

renderers/common/python.h says what form this file must keep.
"""

import functools
import inspect
import warnings
from typing import Any

import numpy as np


def _demand(holds: Any, message: str) -> None:
    """Raise unless every entry is true."""
    if not np.all(holds):
        place = np.argwhere(np.logical_not(holds))[0].tolist()
        raise ValueError(f"{message}, which fails at {place}" if place else message)


def _conform(require: Any, name: str, given: Any, dtype: Any, shape: Any, bounds: Any) -> Any:
    """An array as the type, once its shape, its entries and its bounds have been checked."""
    if given.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, but has {given.shape}")
    require(given == given, f"{name} must have no missing value")
    with np.errstate(invalid="ignore"):
        array = given.astype(dtype)
    if array.dtype.kind != "f":
        wanted = "0 or 1" if array.dtype.kind == "b" else f"whole and fit {array.dtype}"
        require(array == given, f"{name} must be {wanted}")
    for kind, bound in bounds.items():
        holds = given >= bound if kind == "at_least" else given > bound
        if kind in ("at_most", "below"):
            holds = given <= bound if kind == "at_most" else given < bound
        require(holds, f"{name} must be {kind.replace('_', ' ')} {bound}")
    return array


def _checked(name: str, value: Any, dtype: Any, shape: tuple[int, ...], **bounds: float) -> Any:
    """An input as a NumPy array that fits its declaration."""
    if value is None:
        raise TypeError(f"{name} must be given")
    try:
        is_masked = isinstance(value, np.ma.MaskedArray)
        given = np.asarray(value.astype(float).filled(np.nan) if is_masked else value, float)
    except (TypeError, ValueError) as error:
        wanted = f"a rectangular array of numbers, of the shape {shape}"
        raise ValueError(f"{name} must be {wanted}: {error}") from error

    def require(holds: Any, message: str) -> None:
        if not holds.all():
            place = np.argwhere(~holds)[0].tolist()
            message += f", but {name}{place or ''} is {given[tuple(place)]:.15g}"
            if np.dtype(dtype).kind == "i" and bounds.get("at_least") == 0:
                is_shifted = given.min() >= 1 and given.max() - 1 == bounds.get("at_most")
                message += "; if it counts from 1, subtract 1" if is_shifted else ""
            raise ValueError(message)

    return _conform(require, name, given, dtype, shape, bounds)


def _shape(value: Any) -> tuple[int, ...]:
    """The shape of an input by its first rows, so that even a ragged one has one."""
    if isinstance(value, list | tuple) and value:
        return (len(value), *_shape(value[0]))
    return tuple(np.shape(value))


def _per_row(value: Any, shape: tuple[int, ...]) -> Any:
    """Repeat an input that is given once for all rows."""
    shared = value is not None and _shape(value) == shape[1:]
    return [value] * shape[0] if shared else value


def _length(name: str, value: Any, dimension: int = 0) -> int:
    """The size of an axis, from an input that has it as that dimension."""
    if value is None:
        raise TypeError(f"{name} must be given")
    shape = _shape(value)
    if 0 in shape:
        raise ValueError(f"{name} must not be empty, but has the shape {shape}")
    if len(shape) <= dimension:
        raise ValueError(f"{name} must have a rank above {dimension}, but has the shape {shape}")
    return int(shape[dimension])


def _size(axis: str, /, **sources: tuple[Any, int, int]) -> int:
    """The size of an axis, from the first (input, rank, dimension) that is given in full."""
    advice = f"pass {axis}=..."
    for name, (value, rank, dimension) in sources.items():
        shape = _shape(value)
        if len(shape) == rank or 0 in shape:
            return _length(name, value, dimension)
        if value is not None:
            advice += f", or give {name} the rank {rank} in place of the shape {shape}"
    raise TypeError(f"no input shows the size of {axis}: {advice}")


def _stated(axis: str, size: Any) -> int | None:
    """The size of an axis, if the caller gives it."""
    if size is not None and (np.ndim(size) > 0 or isinstance(size, str) or size < 1 or size % 1):
        raise ValueError(f"{axis} must be an integer of at least 1, but is {size!r}")
    return None if size is None else int(size)


def _count(axis: str, /, **indices: Any) -> int:
    """The size of an axis that no input has: one more than the largest index into it."""
    maps = [_checked(name, each, int, _shape(each), at_least=0) for name, each in indices.items()]
    seen = np.concatenate([each.ravel() for each in maps])
    size = int(seen.max(initial=0)) + 1
    if size > 2 and seen.min() == 1 and len(np.unique(seen)) == size - 1:
        found = f"{' and '.join(indices)} has all of 1 to {size - 1} but no 0"
        advice = f"if it counts from 1, subtract 1; if not, pass {axis}={size}"
        warnings.warn(f"{found}: {advice}", stacklevel=2)
    return size


def _fits(site: str, value: Any, shape: tuple[int, ...], /, **axes: int) -> None:
    """Refuse draws made at other sizes, which a subscript would clamp or an operator stretch.

    Each keyword is a size that the caller may give, with its dimension.
    """
    found = tuple(np.shape(value))
    if len(found) == len(shape) and found != shape:
        sizes = [f"{axis}={found[at]}" for axis, at in axes.items() if found[at] != shape[at]]
        advice = f"pass {', '.join(sizes)}" if sizes else "leave it out to have it drawn anew"
        raise ValueError(f"{site} must have the shape {shape}, but is given {found}: {advice}")


def _row(arguments: Any, row: int) -> list[Any]:
    """The extents among the arguments of a law, and that row of each array."""
    return [each if isinstance(each, int) else each[row] for each in arguments]


def _also_named(names: dict[str, str]) -> Any:
    """Let inputs be passed by source names that Python cannot give to a parameter."""

    def decorate(model: Any) -> Any:
        @functools.wraps(model)
        def renamed(*args: Any, **kwargs: Any) -> Any:
            return model(*args, **{names.get(key, key): value for key, value in kwargs.items()})

        return renamed

    return decorate


def _recur(function: Any, *arguments: Any, settle: Any = lambda value: value) -> Any:
    """Run a function that yields its calls. They wait in a list, and not on Python's stack."""
    waiting = []
    value = function(*map(settle, arguments))
    while True:
        if inspect.isgenerator(value):
            waiting.append(value)
            value = None
        else:
            value = settle(value)
        if not waiting:
            return value
        try:
            function, *given = waiting[-1].send(value)
        except StopIteration as returned:
            waiting.pop()
            value = returned.value
        else:
            value = function(*map(settle, given))
