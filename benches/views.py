"""Views of mesh files from Python, beside pyrender on the same Mesa: RGBA and depth at 512x512, anti-aliased in both.

    pip install ./bindings/python pyrender && pip install --upgrade PyOpenGL
    python benches/views.py MESH...

Each renderer has drawn another model before it is timed, as it has for all but the first of a data set.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

os.environ.update(PYOPENGL_PLATFORM="egl", EGL_PLATFORM="surfaceless")
# pyrender still uses this name.
vars(np)["infty"] = np.inf

import pyrender
import scree3d
import trimesh
from OpenGL import GL

SIZE = (512, 512)
VIEWS = 24
PAIRS = 5
FOV = 45.0

#: Takes a camera, and gives colours and depth.
Draw = Callable[[scree3d.Camera], tuple[Any, Any]]


def cameras_around(bounds: Any) -> list[scree3d.Camera]:
    """As `scree dataset` places them."""
    middle, radius = bounds.mean(axis=0), np.linalg.norm(bounds[1] - bounds[0]) / 2
    heights = 1 - (2 * np.arange(VIEWS) + 1) / VIEWS
    angles, across = np.arange(VIEWS) * np.pi * (1 + 5**0.5), np.sqrt(1 - heights**2)
    directions = np.column_stack([across * np.sin(angles), heights, across * np.cos(angles)])
    eyes = middle + directions * 1.02 * radius / np.sin(np.radians(FOV / 2))
    return [scree3d.Camera.look_at(eye, middle, SIZE, fov=FOV, near=radius / 2) for eye in eyes]


def with_scree(renderer: scree3d.Renderer, path: str) -> Draw:
    model = scree3d.Model.open(path, cache=False)

    def draw(camera: scree3d.Camera) -> tuple[Any, Any]:
        picture = renderer.render(model, camera, ["rgba", "depth"])
        return picture.rgba, picture.depth

    return draw


def with_pyrender(renderer: Any, path: str) -> Draw:
    scene = pyrender.Scene(bg_color=[0, 0, 0, 0], ambient_light=[0.3] * 3)
    scene.add(pyrender.Mesh.from_trimesh(trimesh.load_mesh(path)))
    lens = pyrender.PerspectiveCamera(yfov=np.radians(FOV))
    carried = [scene.add(lens), scene.add(pyrender.DirectionalLight(intensity=3))]

    def draw(camera: scree3d.Camera) -> tuple[Any, Any]:
        lens.znear = camera.near
        for node in carried:
            scene.set_pose(node, camera.world_from_camera)
        # It leaves out back faces, which Scree draws for these formats.
        return renderer.render(scene, pyrender.RenderFlags.RGBA)

    return draw


def timed(load: Callable[[], Draw], cameras: list[scree3d.Camera]) -> tuple[float, float, Any]:
    """The seconds for all, the median for a view, and the last view's colours."""
    marks = [time.perf_counter()]
    draw = load()
    marks.append(time.perf_counter())
    for camera in cameras:
        colors, _ = draw(camera)
        marks.append(time.perf_counter())
    return marks[-1] - marks[0], float(np.median(np.diff(marks[1:]))), colors


def compare(own: scree3d.Renderer, peer: Any, path: str) -> str:
    cameras = cameras_around(scree3d.Model.open(path).bounds)
    pairs = [
        (timed(lambda: with_scree(own, path), cameras), timed(lambda: with_pyrender(peer, path), cameras))
        for _ in range(PAIRS)
    ]
    cells = []
    for index, unit, scale in [(0, "s", 1), (1, "ms", 1000)]:
        times = [statistics.median(pair[side][index] for pair in pairs) * scale for side in (0, 1)]
        ratio = statistics.median(theirs[index] / ours[index] for ours, theirs in pairs)
        cells.append(f"{times[0]:.2f} and {times[1]:.2f} {unit}: {ratio:.2f}x")
    ours, theirs = (result[2][..., 3] > 127 for result in pairs[0])
    overlap = (ours & theirs).sum() / (ours | theirs).sum()
    return f"{os.path.basename(path)}: in all {cells[0]}; a view {cells[1]}; the outlines overlap by {overlap:.3f}"


def main() -> None:
    start = time.perf_counter()
    own = scree3d.Renderer()
    warming = cameras_around(scree3d.Model.open(sys.argv[1]).bounds)[:2]
    timed(lambda: with_scree(own, sys.argv[1]), warming)
    middle = time.perf_counter()
    peer = pyrender.OffscreenRenderer(*SIZE)
    timed(lambda: with_pyrender(peer, sys.argv[1]), warming)
    peer._platform.make_current()
    print(f"{own.adapter}\n{GL.glGetString(GL.GL_VERSION).decode()}")
    print(f"Scree and pyrender. To start: {middle - start:.1f} and {time.perf_counter() - middle:.1f} s")
    for path in sys.argv[1:]:
        print(compare(own, peer, path), flush=True)


if __name__ == "__main__":
    main()
