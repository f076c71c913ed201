"""Cameras, from the conventions of OpenCV and of nerfstudio."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Doubles, Path, doubles, matrix

#: Between axes with y up and z backward, and OpenCV's with y down and z forward.
_FLIP = np.diag([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Camera:
    """A lens at a pose, with the conventions of a data set's transforms.json."""

    #: Width and height.
    size: tuple[int, int]
    #: In pixels, along x and y. Of an orthographic camera, the pixels to a unit.
    focal: tuple[float, float]
    #: Where the axis meets the picture. Pixel centres lie at halves.
    center: tuple[float, float]
    #: 4x4. The camera's x is right and its y up, and it looks along its -z.
    world_from_camera: Doubles
    orthographic: bool = False
    #: Nothing nearer is drawn. By default it suits the scene.
    near: float | None = None

    def __post_init__(self) -> None:
        size = doubles("size", self.size, (2,))
        if (size < 1).any() or (size > 65535).any() or (size % 1).any():
            raise ValueError(f"size must be a whole width and height from 1 to 65535, not {self.size}")
        object.__setattr__(self, "size", (int(size[0]), int(size[1])))
        object.__setattr__(self, "world_from_camera", matrix("world_from_camera", self.world_from_camera))

    @staticmethod
    def from_opencv(
        K: ArrayLike, camera_from_world: ArrayLike, size: tuple[int, int], *, near: float | None = None
    ) -> Camera:
        """From OpenCV's 3x3 intrinsics, with pixel centres at whole numbers, and its 4x4 or 3x4 extrinsics."""
        (fx, skew, cx), (below, fy, cy), last = doubles("K", K, (3, 3))
        if skew or below or list(last) != [0, 0, 1]:
            raise ValueError("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        pose = np.linalg.inv(matrix("camera_from_world", camera_from_world)) @ _FLIP
        return Camera(size, (float(fx), float(fy)), (float(cx) + 0.5, float(cy) + 0.5), pose, near=near)

    @staticmethod
    def look_at(
        eye: ArrayLike,
        target: ArrayLike,
        size: tuple[int, int] = (512, 512),
        *,
        fov: float = 45.0,
        up: ArrayLike = (0, 1, 0),
        ortho_height: float | None = None,
        near: float | None = None,
    ) -> Camera:
        """`fov` is vertical, in degrees. `ortho_height` makes it orthographic. Looking along `up`, -z or x is up."""
        position = doubles("eye", eye, (3,))
        back = position - doubles("target", target, (3,))
        if not back.any():
            raise ValueError("eye and target are the same point")
        if not 0 < fov < 180 or (ortho_height is not None and not ortho_height > 0):
            raise ValueError("fov must be between 0 and 180, and ortho_height above 0")
        back /= np.linalg.norm(back)
        rights = (np.cross(axis, back) for axis in (doubles("up", up, (3,)), (0, 0, -1), (1, 0, 0)))
        right = next(right / np.linalg.norm(right) for right in rights if np.linalg.norm(right) > 1e-9)
        pose = np.column_stack([right, np.cross(back, right), back, position])
        focal = size[1] / (ortho_height or 2 * math.tan(math.radians(fov) / 2))
        return Camera(size, (focal, focal), (size[0] / 2, size[1] / 2), pose, ortho_height is not None, near)

    @staticmethod
    def from_transforms(path: Path, size: tuple[int, int] | None = None) -> list[Camera]:
        """Those of the frames in a transforms.json. `size` scales their lenses."""
        return [
            Camera(tuple(own_size), tuple(focal), tuple(center), np.array(pose), orthographic)
            for own_size, focal, center, orthographic, pose, _ in _native.read_cameras(path, size)
        ]

    @property
    def K(self) -> Doubles:
        """OpenCV's intrinsics."""
        (fx, fy), (cx, cy) = self.focal, self.center
        return np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]])

    @property
    def camera_from_world(self) -> Doubles:
        """OpenCV's extrinsics."""
        return np.linalg.inv(self.world_from_camera @ _FLIP).astype(np.float64)
