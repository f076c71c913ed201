#!/usr/bin/env python3
"""Times Scree and Bevy's virtual geometry in turns, and prints their ratio beside each one's agreement with a ray tracer."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAME_WORK = ["--error", "1", "--no-shadows", "--no-ao", "--aa", "none"]


def report(*command):
    """What a program prints as JSON, or None if it prints something else."""
    result = subprocess.run([str(part) for part in command], capture_output=True, text=True, check=False)
    try:
        return json.loads(result.stdout)
    except json.JSONDecodeError:
        print(f"{command[0]}: {result.stderr.strip()[-300:]}", file=sys.stderr)
        return None


def built(crate, name):
    subprocess.run(["cargo", "build", "--release"], cwd=crate, check=True)
    return crate / "target" / "release" / name


def agreement(oracle, scene, depth):
    figures = oracle and depth.exists() and report(oracle, scene, depth, "--error", 1)
    return f"{figures['agreement']:.3f}{'' if figures['pass'] else ' (fails)'}" if figures else "-"


def compare(scene, arguments, folder):
    common = [scene, "--size", arguments.size]
    peer = [arguments.peer, *common, "--quantization", arguments.quantization, "--cluster-slots", 4194304]
    own_depth, peer_depth, counts = folder / "own.npy", folder / "peer.npy", folder / "stats.json"
    render = [arguments.scree, "render", *common, *SAME_WORK, "-o", folder / "own.png", "--depth", own_depth, "--stats", counts]
    subprocess.run(render, check=True)
    peer_draws = report(*peer, "--frames", 1, "--warmup", 2, "--depth", peer_depth)

    timing = ["--frames", arguments.frames, "--warmup", 2]
    own, theirs = [], []
    for _ in range(arguments.pairs):
        own += report(arguments.scree, "bench", *common, *SAME_WORK, *timing, "--json")
        theirs += [report(*peer, *timing)] if peer_draws else []

    def median(values, form):
        values = list(values)
        return format(statistics.median(values), form) if values else "-"

    width, height = own[0]["size"]
    triangles = max(run["triangles_rasterized"] for run in (json.loads(counts.read_text()), own[0]["stats"]))
    if any(run["stats"]["error_px"] != 1 or run["stats"]["overflow"] for run in own):
        print(f"{scene}: Scree did not keep to an error of 1 px", file=sys.stderr)
    return [
        scene.stem,
        median((run["frame_ms"]["median"] for run in own), ".0f"),
        median((run["frame_ms"]["median"] for run in theirs), ".0f"),
        median((b["frame_ms"]["median"] / a["frame_ms"]["median"] for a, b in zip(own, theirs)), ".1f"),
        f"{triangles / width / height:.2f}",
        agreement(arguments.oracle, scene, own_depth),
        agreement(arguments.oracle, scene, peer_depth),
        median((run["peak_memory_bytes"] / 2**20 for run in own if run["peak_memory_bytes"]), ".0f"),
        median((run["peak_rss_mb"] for run in theirs), ".0f"),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path, help="scene files whose meshes are binary PLY")
    parser.add_argument("--oracle", type=Path, help="a program that takes SCENE DEPTH.npy --error PX, and prints `agreement` and `pass` as JSON")
    parser.add_argument("--scree", type=Path, help="built here by default")
    parser.add_argument("--peer", type=Path, help="built here by default, which takes many minutes")
    parser.add_argument("--quantization", type=int, default=8, help="Bevy snaps vertices to 1/2^N cm; large meshes need a small N")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--frames", type=int, default=8)
    arguments = parser.parse_args()
    arguments.scree = arguments.scree or built(HERE.parent, "scree")
    arguments.peer = arguments.peer or built(HERE / "bevy-peer", "bevy-peer")

    headings = ["Scene", "Scree ms", "Bevy ms", "Times as fast", "Triangles a pixel", "Scree agrees", "Bevy agrees", "Scree MiB", "Bevy MiB"]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for scene in arguments.scenes:
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {' | '.join(compare(scene, arguments, Path(folder)))} |", flush=True)


if __name__ == "__main__":
    main()
