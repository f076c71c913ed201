#!/usr/bin/env python3
"""Times what comes in many small pieces: the parts of a model, the files of a scene, and the tiles of a terrain. It needs Unix."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

DESCRIPTORS = 256


def seconds(scree: Path, cache: Path, *flags: object) -> float:
    """Of one run that may have only a few files open."""
    start = time.perf_counter()
    subprocess.run(
        [scree, *map(str, flags)],
        check=True,
        stdout=subprocess.DEVNULL,
        env={**os.environ, "SCREE_CACHE": str(cache)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS)),
    )
    return time.perf_counter() - start


def parts(scree: Path, folder: Path, models: list[Path], pairs: int) -> None:
    def bake(model: Path) -> float:
        info = subprocess.run([scree, "info", model, "--json"], check=True, stdout=subprocess.PIPE).stdout
        return seconds(scree, folder, "bake", model, "-o", folder / "a.scree", "--force") / json.loads(info)["triangles"]

    runs = [[bake(model) for model in models] for _ in range(pairs)]
    many, one = (1e6 * statistics.median(side) for side in zip(*runs))
    print(f"parts: {many:.1f} us a triangle, one mesh {one:.1f}: {statistics.median(a / b for a, b in runs):.2f} times as long")


def render(scree: Path, folder: Path, scene: Path) -> tuple[float, dict[str, int]]:
    flags = ["-o", folder / "a.png", "--size", "960x540", "--no-shadows", "--no-ao", "--aa", "none", "--stats", folder / "stats.json"]
    taken = seconds(scree, folder / scene.name, "render", scene, *flags)
    return taken, json.loads((folder / "stats.json").read_text())


def files(scree: Path, folder: Path, scenes: list[Path]) -> None:
    for scene in scenes:
        (cold, counts), (warm, _) = render(scree, folder, scene), render(scree, folder, scene)
        each = counts["resident_bytes"] / counts["instances"] / 1024
        print(f"{counts['instances']} files: {cold:.1f} s, and {warm:.1f} s from the cache; {each:.1f} KiB of pool each")


def terrain(scree: Path, folder: Path, scene: Path) -> None:
    (cold, _), (warm, _) = render(scree, folder, scene), render(scree, folder, scene)
    print(f"terrain: {cold:.1f} s, and {warm:.1f} s from the cache: {warm / cold:.3f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs=2, type=Path, metavar=("MANY", "ONE"), help="a model of small meshes, and one mesh")
    parser.add_argument("--files", nargs="+", type=Path, metavar="SCENE", help="scenes that show each of their files once")
    parser.add_argument("--terrain", type=Path, metavar="SCENE")
    parser.add_argument("--scree", type=Path, default=Path(__file__).resolve().parent.parent / "target/release/scree")
    parser.add_argument("--pairs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.parts:
            parts(arguments.scree, Path(name), arguments.parts, arguments.pairs)
        if arguments.files:
            files(arguments.scree, Path(name), arguments.files)
        if arguments.terrain:
            terrain(arguments.scree, Path(name), arguments.terrain)


if __name__ == "__main__":
    main()
