"""Checks the arrays that users pass."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Doubles: TypeAlias = NDArray[np.float64]


def shaped(name: str, values: ArrayLike, *shapes: tuple[int | None, ...]) -> NDArray[Any]:
    """Gives the values as an array of numbers with one of the shapes, in which None stands for any length."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    for shape in shapes:
        if len(shape) == array.ndim and all(wanted in (None, found) for wanted, found in zip(shape, array.shape)):
            return array
    described = " or ".join(str(shape).replace("None", "N") for shape in shapes)
    raise ValueError(f"{name} must have the shape {described}, not {array.shape}")


def doubles(name: str, values: ArrayLike, *shapes: tuple[int | None, ...]) -> Doubles:
    array = shaped(name, values, *shapes).astype(np.float64)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite")
    return array


def matrix(name: str, values: ArrayLike) -> Doubles:
    """Gives a matrix of 4x4, or of 3x4, as one of 4x4."""
    array = doubles(name, values, (4, 4), (3, 4))
    if len(array) == 4 and not np.allclose(array[3], [0, 0, 0, 1]):
        raise ValueError(f"the last row of {name} must be 0, 0, 0, 1; is it transposed?")
    return np.vstack([array[:3], [0.0, 0.0, 0.0, 1.0]])


def rgba(name: str, values: NDArray[Any]) -> NDArray[np.uint8]:
    """Gives colours as bytes with alpha. Floats run from 0 to 1, and integers to 255."""
    most = 1 if values.dtype.kind == "f" else 255
    if not ((values >= 0) & (values <= most)).all():
        raise ValueError(f"{name} of type {values.dtype} must be from 0 to {most}")
    colors = np.full((*values.shape[:-1], 4), 255, np.uint8)
    colors[..., : values.shape[-1]] = np.round(values * 255.0) if most == 1 else values
    return colors
