"""Whether memory stays flat over a data set of many models, and over many small renders from Python. Linux only.

    pip install ./bindings/python
    python benches/memory.py [MODELS [RENDERS]]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scree3d

#: Memory is read so many times in each run.
READINGS = 5


def megabytes(process: int | str) -> int:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmRSS:")) * 1024 // 10**6


def hill(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and faces of a patch of ground, with a number of triangles that varies."""
    random = np.random.default_rng(seed)
    side = int(random.integers(4, 40))
    x, z = np.meshgrid(np.linspace(-1, 1, side), np.linspace(-1, 1, side))
    heights = 0.3 * np.sin(random.uniform(1, 6) * x) * np.cos(random.uniform(1, 6) * z)
    grid = np.arange(side * side).reshape(side, side)
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)
    return np.stack([x, heights, z], axis=-1).reshape(-1, 3), np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])


def over_models(count: int) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count + 1):
            vertices, faces = hill(number)
            lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in faces + 1]
            Path(folder, f"{number}.obj").write_text("\n".join(lines))
        command = [sys.executable, "-m", "scree3d", "dataset", folder, "-o", f"{folder}/.out", "--views=2", "--size=64x64"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            finished = enumerate((line for line in process.stderr if line.startswith("[")), 1)
            # A little before each mark, since the last is where the process ends.
            return [megabytes(process.pid) for done, _ in finished if (done + 10) % (count // READINGS) == 0]


def over_renders(count: int) -> list[int]:
    renderer, model, readings = scree3d.Renderer(), scree3d.Model.from_arrays(*hill(0)), []
    for number in range(1, count + 1):
        camera = scree3d.Camera.look_at([3 * np.sin(number), 2, 3 * np.cos(number)], [0, 0, 0], (16, 16))
        picture = renderer.render(model, camera)
        assert np.isfinite(picture.depth).any() and picture.rgba.any()
        if number % (count // READINGS) == 0:
            readings.append(megabytes("self"))
    return readings


def main() -> None:
    models, renders = [int(word) for word in sys.argv[1:]] + [2000, 100_000][len(sys.argv) - 1 :]
    print(scree3d.Renderer().adapter, flush=True)
    print(f"MB after each fifth of {models} models: {over_models(models)}", flush=True)
    print(f"MB after each fifth of {renders} renders: {over_renders(renders)}")


if __name__ == "__main__":
    main()
