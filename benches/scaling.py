#!/usr/bin/env python3
"""Times pairs of Scree's own frames that differ in one thing, in turns, and prints their ratios."""

import argparse
import base64
import json
import math
import random
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

PLAIN = ["--no-shadows", "--no-ao", "--aa", "none"]


def scene(path, mesh, nodes, eye, near):
    keys = [{"eye": [eye[0] + shift * eye[1], *eye[1:]], "target": [0, 0, 0]} for shift in (0, 0.05)]
    path.write_text(json.dumps({"meshes": {"a": str(mesh)}, "nodes": nodes, "camera": {"near": near, "path": keys}}))
    return path


def field(path, mesh, length, count):
    """Copies placed and turned at random, all in view. Any count covers the same square as densely."""
    generator, side = random.Random(1), length * math.sqrt(count)

    def node():
        x, z, turn = (generator.uniform(-0.5, 0.5) for _ in range(3))
        rotation = [0, math.sin(math.pi * turn), 0, math.cos(math.pi * turn)]
        return {"mesh": "a", "double_sided": False, "translation": [x * side, 0, z * side], "rotation": rotation}

    return scene(path, mesh, [node() for _ in range(count)], [0, 0.8 * side, 0.7 * side], side / 1000)


def tiles(path, materials):
    """A thousand textured tiles that fill the picture, with this many materials and images among them."""

    def uri(data):
        return "data:;base64," + base64.b64encode(data).decode()

    def image(seed):
        def chunk(tag, data):
            return struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))

        rows = b"".join(b"\0" + random.Random(seed * 8 + row).randbytes(24) for row in range(8))
        header = struct.pack(">IIBBBBB", 8, 8, 8, 2, 0, 0, 0)
        return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")

    corners = [(0, 0), (0, 1), (1, 0), (1, 1)]
    data = b"".join(struct.pack("5f", tile % 40 + u - 20, 0, tile // 40 + v - 12.5, u, v) for tile in range(1000) for u, v in corners)
    accessors = [
        {"bufferView": 0, "byteOffset": 80 * tile + offset, "componentType": 5126, "count": 4, "type": shape}
        for tile in range(1000)
        for offset, shape in ((0, "VEC3"), (12, "VEC2"))
    ]
    primitives = [{"attributes": {"POSITION": 2 * t, "TEXCOORD_0": 2 * t + 1}, "mode": 5, "material": t % materials} for t in range(1000)]
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": primitives}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": index}}} for index in range(materials)],
        "textures": [{"source": index} for index in range(materials)],
        "images": [{"uri": uri(image(index))} for index in range(materials)],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": 20}],
        "buffers": [{"uri": uri(data)}],
    }
    path.write_text(json.dumps(model))
    return [path, "--eye", "0,20,0", "--target", "0,0,0", *PLAIN]


def length_of(info: dict[str, list[float]]) -> float:
    """The longest side of a model's box."""
    return max(high - low for low, high in zip(info["bbox_min"], info["bbox_max"]))


def corner_view(info: dict[str, list[float]]) -> list[str]:
    """Over a grid of copies of a model, from twice its length above the first."""
    length = length_of(info)
    return [f"--eye={-length},{2 * length},{-1.5 * length}", f"--target={6 * length},0,{5.5 * length}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path, help="a mesh of about a million triangles")
    parser.add_argument("scene", type=Path, help="a scene of about a thousand copies of it, with a moving camera")
    parser.add_argument("--scree", default=Path(__file__).resolve().parent.parent / "target/release/scree")
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--close-up", type=Path, help="a scene of one model that fills the picture, for ambient occlusion")
    parser.add_argument("--lamps", type=Path, nargs=2, metavar=("MANY", "FEW"), help="one scene with a thousand lamps, and with ten")
    parser.add_argument("--crowd", type=Path, help="a skinned model with a clip")
    parser.add_argument("--only", default="", metavar="PATTERN", help="just the rows whose names match")
    arguments = parser.parse_args()

    def scree(*flags):
        return subprocess.run([arguments.scree, *map(str, flags)], check=True, stdout=subprocess.PIPE).stdout

    def bench(flags):
        (result,) = json.loads(scree("bench", *flags, "--frames", 8, "--warmup", 2, "--json"))
        if result["stats"]["overflow"] or result["stats"]["error_px"] > 1:
            print(f"{flags}: the frame is not complete: {result['stats']}", file=sys.stderr)
        raster = sum(value for name, value in result["passes_ms"].items() if name.startswith("raster"))
        return {"frame": result["frame_ms"]["median"], "slowest frames": result["frame_ms"]["p95"], "CPU": result["cpu_ms"], "raster": raster}

    def first_picture(flags):
        start = time.perf_counter()
        scree("render", *flags, "-o", folder / "first.png")
        return {"process": 1000 * (time.perf_counter() - start)}

    def ratio(name, figures, first, second, measure=bench):
        if not re.search(arguments.only, name):
            return
        runs = [(measure(first), measure(second)) for _ in range(arguments.pairs)]
        for figure in figures:
            a, b = (statistics.median(pair[side][figure] for pair in runs) for side in (0, 1))
            quotient = statistics.median(x[figure] / y[figure] for x, y in runs)
            print(f"| {name} | {figure} | {a:.1f} | {b:.1f} | {quotient:.2f} |", flush=True)

    with tempfile.TemporaryDirectory() as name:
        folder, mesh, given = Path(name), arguments.mesh.resolve(), [arguments.scene, *PLAIN]
        info = json.loads(scree("info", mesh, "--json"))
        length = length_of(info)
        million, thousand = ([field(folder / f"{count}.json", mesh, length, count), *PLAIN] for count in (10**6, 1000))
        (folder / "empty.json").write_text("{}")
        print("| First against second | Time of | First ms | Second ms | Ratio |\n|---|---|---|---|---|")
        ratio("A million random copies, a thousand", ["frame", "CPU"], million, thousand)
        ratio("Four million copies in a grid, a thousand", ["frame"], [mesh, "--grid", 2000, *PLAIN], thousand)
        ratio("`--raster hardware`, `auto`", ["raster"], [*given, "--raster", "hardware"], given)
        ratio("`--traversal persistent`, `levels`", ["frame"], given, [*given, "--traversal", "levels"])
        ratio("Shadows, none", ["frame", "slowest frames"], [arguments.scene, "--no-ao", "--aa", "none"], given)
        if arguments.close_up:
            ratio("Ambient occlusion, none", ["frame"], [arguments.close_up], [arguments.close_up, "--no-ao"])
            with_ao = [arguments.close_up, "--no-shadows", "--aa", "none"]
            ratio("Ambient occlusion, none; without shadows and anti-aliasing", ["frame"], with_ao, [arguments.close_up, *PLAIN])
        if arguments.lamps:
            ratio("A thousand lamps, ten", ["frame"], *([path] for path in arguments.lamps))
        if arguments.crowd:
            crowd, playing = [arguments.crowd, "--grid", 100], ["--animation", 0, "--phases", 100]
            for view, camera in [("from afar", []), ("from its corner", corner_view(json.loads(scree("info", arguments.crowd, "--json"))))]:
                for look, flags in [("", PLAIN), (", with shadows", ["--no-ao", "--aa", "none"])]:
                    still = [*crowd, *camera, *flags]
                    ratio(f"A crowd that moves, that stands; {view}{look}", ["frame"], [*still, *playing], still)
        ratio("1,000 materials, one", ["frame"], tiles(folder / "many.gltf", 1000), tiles(folder / "one.gltf", 1))
        ratio("First picture of the cached mesh, of an empty scene", ["process"], [mesh], [folder / "empty.json"], first_picture)


if __name__ == "__main__":
    main()
