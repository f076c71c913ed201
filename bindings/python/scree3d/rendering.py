"""Renderers, and the pictures that they give."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Path, doubles
from .cameras import Camera
from .models import Model, Scene

Output = Literal["rgba", "depth", "normals", "albedo", "ids"]
_ALL: tuple[Output, ...] = ("rgba", "depth", "normals", "albedo", "ids")


class Picture:
    """One view. Its arrays have the top row first, and all but `rgba` hold what is at each pixel's centre."""

    def __init__(self, native: _native.Picture, camera: Camera) -> None:
        """Use `Renderer.render`."""
        self._native = native
        self.camera = camera

    def _array(self, name: Output, kind: type, *channels: int) -> NDArray[Any]:
        width, height = self.camera.size
        return np.frombuffer(self._native.array(name), kind).reshape(height, width, *channels)

    @cached_property
    def rgba(self) -> NDArray[np.uint8]:
        """H x W x 4: sRGB, with straight alpha."""
        return self._array("rgba", np.uint8, 4)

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        """H x W: the distance along the camera's axis. Infinite for the background."""
        return self._array("depth", np.float32)

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        """H x W x 3: the shading normal in the world. Zero for the background."""
        return self._array("normals", np.float32, 3)

    @cached_property
    def albedo(self) -> NDArray[np.float32]:
        """H x W x 3: the linear base colour. Zero for the background."""
        return self._array("albedo", np.float32, 3)

    @cached_property
    def ids(self) -> NDArray[np.uint32]:
        """H x W: a key of `names`. 0xFFFFFFFF for the background."""
        return self._array("ids", np.uint32)

    @cached_property
    def names(self) -> dict[int, list[str]]:
        """For each id, the names of its part and of all above that. Empty if ids were not among the outputs."""
        return {int(number): names for number, names in json.loads(self._native.names() or "{}").items()}

    def save(self, path: Path) -> None:
        """Writes `rgba` as .png, .jpg or .tif."""
        contents = self._native.encode(path)
        with open(path, "wb") as file:
            file.write(contents)

    def _repr_png_(self) -> bytes:
        return self._native.encode("notebook.png")


class Batch:
    """Views of one size. Each array is like a Picture's, with a first axis for the views."""

    def __init__(self, pictures: Sequence[Picture]) -> None:
        """Use `Renderer.render_batch`."""
        self._pictures = pictures

    def __len__(self) -> int:
        return len(self._pictures)

    def __getitem__(self, number: int) -> Picture:
        return self._pictures[number]

    def __iter__(self) -> Iterator[Picture]:
        return iter(self._pictures)

    def _stack(self, name: Output, kind: type, *channels: int) -> NDArray[Any]:
        return np.stack([picture._array(name, kind, *channels) for picture in self._pictures])

    @cached_property
    def rgba(self) -> NDArray[np.uint8]:
        return self._stack("rgba", np.uint8, 4)

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        return self._stack("depth", np.float32)

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        return self._stack("normals", np.float32, 3)

    @cached_property
    def albedo(self) -> NDArray[np.float32]:
        return self._stack("albedo", np.float32, 3)

    @cached_property
    def ids(self) -> NDArray[np.uint32]:
        return self._stack("ids", np.uint32)


class Renderer:
    """A graphics device and its compiled shaders. Make one, and keep it for all models. Threads may share it."""

    def __init__(
        self,
        *,
        background: str = "transparent",
        anti_aliasing: Literal["none", "spatial", "taa"] = "spatial",
        shadows: bool = False,
        ambient_occlusion: bool = False,
        light: Literal["camera", "world"] | None = None,
        sun: ArrayLike | None = None,
        environment: Path | None = None,
        exposure: float | None = None,
        error: float = 1.0,
        view: str = "lit",
        edges: bool = False,
        adapter: str | None = None,
        pool_mb: float | None = None,
    ) -> None:
        """The arguments mean what the flags of `scree dataset` do."""
        if light not in ("camera", "world", None):
            raise ValueError(f'light must be "camera" or "world", not {light!r}')
        values = {
            "background": background,
            "aa": anti_aliasing,
            "sun": None if sun is None else ",".join(map(str, doubles("sun", sun, (3,)))),
            "environment": None if environment is None else os.fspath(environment),
            "exposure": exposure,
            "error": error,
            "view": view,
            "adapter": adapter,
            "pool-mb": pool_mb,
        }
        switches = {"no-shadows": not shadows, "no-ao": not ambient_occlusion, "edges": edges}
        flags = [f"--{name}={value}" for name, value in values.items() if value is not None]
        flags += [f"--{name}" for name, is_on in switches.items() if is_on]
        self._native = _native.Renderer(flags, None if light is None else light == "camera")

    @property
    def adapter(self) -> str:
        """Its name and driver."""
        return self._native.adapter()

    def render(self, shown: Model | Scene, camera: Camera, outputs: Iterable[Output] = _ALL) -> Picture:
        """Draws one view. Fewer outputs take less time; `rgba` is always there.

        What is shown stays on the GPU until something else is.
        """
        if not isinstance(shown, Model | Scene) or not isinstance(camera, Camera):
            raise TypeError("render takes a Model or a Scene, and then a Camera")
        pose = camera.world_from_camera.tolist()
        lens = (camera.size, camera.focal, camera.center, camera.orthographic, pose, camera.near)
        names = [outputs] if isinstance(outputs, str) else list(outputs)
        return Picture(self._native.render(shown._scene, lens, names), camera)

    def render_batch(self, shown: Model | Scene, cameras: Iterable[Camera], outputs: Sequence[Output] = _ALL) -> Batch:
        """Draws a view for each camera. All must have one size."""
        cameras = list(cameras)
        if len({camera.size for camera in cameras}) != 1:
            raise ValueError("a batch needs at least one camera, and all of one size")
        return Batch([self.render(shown, camera, outputs) for camera in cameras])
