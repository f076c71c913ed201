"""Models, and scenes of their instances."""

from __future__ import annotations

import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Doubles, Path, doubles, matrix, rgba, shaped

#: Scenes, prefabs and heightmaps.
_SCENE_ENDINGS = (".json", ".prefab", ".png", ".tif", ".tiff", ".r16", ".raw")
_IDENTITY = np.eye(4)


@dataclass(frozen=True, eq=False)
class Hits:
    """Where rays first meet a surface at full detail."""

    #: Infinite for a miss.
    distances: Doubles
    #: NaN for a miss.
    points: Doubles
    #: Of the triangles, toward where the rays came from. Zero for a miss.
    normals: Doubles
    #: Each one's `Instance.number`, or -1 for a miss.
    instances: NDArray[np.int64]


@dataclass(frozen=True)
class Clip:
    """One of a model's animations."""

    #: It may be empty, and need not be unique.
    name: str
    #: In seconds.
    duration: float


class _Shown:
    """What a renderer can draw."""

    _scene: _native.Scene

    @property
    def bounds(self) -> Doubles:
        """The lowest and the highest corner of the box around it."""
        return np.array(self._scene.bounds())

    def trace(self, origins: ArrayLike, directions: ArrayLike) -> Hits:
        """Traces rays on the CPU. Both arrays end in an axis of 3, and are broadcast; the results have their shape."""
        starts, ways = np.broadcast_arrays(np.asarray(origins), np.asarray(directions))
        if starts.shape[-1:] != (3,):
            raise ValueError(f"origins and directions must end in an axis of 3, not {starts.shape}")
        rays = doubles("origins and directions", np.concatenate([starts, ways], axis=-1).reshape(-1, 6), (None, 6))
        if not rays[:, 3:].any(axis=1).all():
            raise ValueError("a direction is zero")
        hits = np.frombuffer(self._scene.trace(rays.tobytes()), np.float64).reshape(*starts.shape[:-1], 8)
        return Hits(hits[..., 0], hits[..., 1:4], hits[..., 4:7], hits[..., 7].astype(np.int64))


class Model(_Shown):
    """A baked mesh, or a file's meshes. It never changes."""

    def __init__(self, asset: _native.Asset) -> None:
        """Use `load`, `Model.open` or `Model.from_arrays`."""
        self._asset = asset
        self._scene = _native.Scene()
        self._scene.add(asset, _IDENTITY.tolist(), None, True)

    @staticmethod
    def open(path: Path, *, parts: bool = False, cache: bool = True) -> Model:
        """Reads and bakes a mesh file, or opens a .scree.

        With `parts`, each of an OBJ's groups gets an id of its own, which takes a second bake. With `cache`, the bake
        of a file of 8 MiB or more is kept for the next time.
        """
        return Model(_native.Asset.open(path, parts, cache))

    @staticmethod
    def from_arrays(
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        colors: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        texture: ArrayLike | None = None,
    ) -> Model:
        """Bakes N x 3 vertices and M x 3 indices.

        `colors`, `normals` and `uvs` have a row for each vertex. `texture` is H x W x 3 or 4, and its top left corner
        has the uv 0, 0; an alpha below a half makes a hole. Colours are sRGB: floats from 0 to 1, or integers to 255.
        """
        positions = doubles("vertices", vertices, (None, 3))
        count = len(positions)
        corners = shaped("faces", faces, (None, 3))
        if corners.dtype.kind == "f":
            raise TypeError(f"faces must hold integers, not {corners.dtype}")
        if corners.size and not 0 <= corners.min() <= corners.max() < count:
            raise ValueError(f"faces run from {corners.min()} to {corners.max()}, but there are {count} vertices")
        image = None
        if texture is not None:
            if uvs is None:
                raise ValueError("a texture needs uvs")
            texels = rgba("texture", shaped("texture", texture, (None, None, 3), (None, None, 4)))
            image = ((texels.shape[1], texels.shape[0]), texels.tobytes())

        def floats(name: str, values: ArrayLike | None, width: int) -> bytes:
            return b"" if values is None else doubles(name, values, (count, width)).astype(np.float32).tobytes()

        paint = b"" if colors is None else rgba("colors", shaped("colors", colors, (count, 3), (count, 4))).tobytes()
        attributes = (positions.tobytes(), floats("normals", normals, 3), floats("uvs", uvs, 2), paint)
        return Model(_native.Asset.of_arrays(attributes, corners.astype(np.uint32).tobytes(), image))

    @property
    def triangles(self) -> int:
        """At full detail."""
        return self._asset.triangles()

    @property
    def clips(self) -> list[Clip]:
        """To play one, add the model to a Scene and use `Instance.play`."""
        return [Clip(*clip) for clip in self._asset.clips()]

    def save(self, path: Path) -> None:
        """Writes a .scree file, which opens without a bake."""
        if not os.fspath(path).lower().endswith(".scree"):
            raise ValueError(f"{os.fspath(path)}: a model is saved as .scree")
        self._asset.save(path)


class Instance:
    """A model's place in a scene."""

    def __init__(self, scene: _native.Scene, number: int) -> None:
        """Use `Scene.add` or `Scene.find`."""
        self._scene = scene
        #: As in `Hits.instances`.
        self.number = number

    @property
    def transform(self) -> Doubles:
        """4x4, from the model to the world. Assign a whole matrix: this one is a read-only copy."""
        copy = np.array(self._scene.transform(self.number))
        copy.flags.writeable = False
        return copy

    @transform.setter
    def transform(self, transform: ArrayLike) -> None:
        self._scene.set_transform(self.number, matrix("transform", transform).tolist())

    def play(
        self, clip: str | int | None, *, time: float = 0.0, speed: float = 1.0, loop: bool = True, fade: float = 0.0
    ) -> None:
        """Starts a clip, by its name or its number, at `time`. None goes back to rest.

        It moves on with `Scene.advance`, and blends in over the first `fade` seconds.
        """
        self._scene.play(self.number, None if clip is None else str(clip), (time, speed, loop, fade))

    @property
    def time(self) -> float:
        """Where it is in its clip, in seconds. Assign to it to seek."""
        return self._scene.time(self.number)

    @time.setter
    def time(self, time: float) -> None:
        self._scene.seek(self.number, time)

    def remove(self) -> None:
        """Takes it out of its scene."""
        self._scene.remove(self.number)


class Scene(_Shown):
    """Instances of models. A model takes its memory once, however many it has."""

    def __init__(self) -> None:
        self._scene = _native.Scene()

    @staticmethod
    def open(path: Path) -> Scene:
        """Opens a scene file, a prefab, a heightmap or any model."""
        scene = Scene()
        scene._scene = _native.Scene.open(path)
        return scene

    def add(self, model: Model, transform: ArrayLike = _IDENTITY, *, name: str | None = None) -> Instance:
        """`transform` is 4x4, and may move, turn and scale."""
        if not isinstance(model, Model):
            raise TypeError(f"only a Model can be added, not a {type(model).__name__}")
        rows = matrix("transform", transform).tolist()
        return Instance(self._scene, self._scene.add(model._asset, rows, name, False))

    def find(self, name: str) -> Instance:
        """The first of this name, or a KeyError."""
        number = self._scene.find(name)
        if number is None:
            raise KeyError(name)
        return Instance(self._scene, number)

    def advance(self, seconds: float) -> None:
        """Plays its clips, and a scene file's behaviours, for this long."""
        self._scene.advance(seconds)

    def save(self, path: Path) -> None:
        """Writes a scene file. Models that were added go into a folder beside it."""
        if not os.fspath(path).lower().endswith(".json"):
            raise ValueError(f"{os.fspath(path)}: a scene is saved as .json")
        self._scene.save(path)


def load(path: Path) -> Model | Scene:
    """Opens a mesh file or a .scree as a Model; and a scene file, a prefab or a heightmap as a Scene."""
    return Scene.open(path) if os.fspath(path).lower().endswith(_SCENE_ENDINGS) else Model.open(path)
