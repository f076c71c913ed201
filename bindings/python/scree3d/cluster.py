"""Runs `dataset`, `bake` or `bench` on a Ray cluster.

    python -m scree3d.cluster dataset /shared/models -o /shared/views --views 100

Each task is one shard of the command, in a process with one renderer. Ray places the tasks, and tries again those
whose process or machine has died. Every node needs this package, and must see the files under the same paths.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

try:
    import ray
except ImportError as error:
    raise ImportError("scree3d.cluster needs Ray: install scree3d with its extra, as in scree3d[ray]") from error

#: So that the workers end at about the same time, and a retry repeats little.
_SHARDS_PER_WORKER = 4
#: One process keeps about this many busy.
_MOST_CPUS_PER_WORKER = 8
_FAILURE = 1
_WRONG_USAGE = 2


@dataclass(frozen=True)
class _Outcome:
    status: int
    results: str
    #: The command's last word, if it has failed.
    error: str


def _run_shard(words: Sequence[str], folder: str) -> _Outcome:
    gpus = ray.get_gpu_ids()
    # Vulkan takes no notice of the variable by which Ray hands out GPUs.
    if gpus and str(gpus[0]).isdigit() and not any(word.startswith("--adapter") for word in words):
        words = [*words, f"--adapter=#{gpus[0]}"]
    # A process of its own, since a driver's crash or the system's killer of large processes may end it.
    with subprocess.Popen(
        [sys.executable, "-m", "scree3d", *words],
        cwd=folder if os.path.isdir(folder) else None,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    ) as process:
        assert process.stdout and process.stderr
        with ThreadPoolExecutor(1) as reader:
            results = reader.submit(process.stdout.read)
            error = ""
            for line in process.stderr:
                if error or line.startswith("error: "):
                    error += line
                else:
                    # Ray passes it on to whoever started the job.
                    print(line, end="", file=sys.stderr, flush=True)
    # Python also ends with the status of a failure when it meets an exception.
    if process.returncode not in (0, _FAILURE, _WRONG_USAGE) or (process.returncode and not error):
        raise ChildProcessError(f"it has died, with the status {process.returncode}")
    return _Outcome(process.returncode, results.result(), error)


def _workers(draws: bool) -> tuple[int, dict[str, float]]:
    """How many the cluster has room for, and what each takes."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    gpus = sum(int(node.get("GPU", 0)) for node in nodes)
    if draws and gpus:
        return gpus, {"num_gpus": 1, "num_cpus": 0}
    cpus = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1] or [1]
    each = min(*cpus, _MOST_CPUS_PER_WORKER)
    return sum(count // each for count in cpus), {"num_cpus": each}


def run(command: str, arguments: Sequence[str], *, shards: int | None = None, retries: int = 3) -> int:
    """Runs a command on the cluster that Ray is connected to, prints its results, and gives its exit status."""
    for flag in ("--shard", "--csv", "--html"):
        if any(argument.split("=")[0] == flag for argument in arguments):
            print(f"error: {flag} is for a single process", file=sys.stderr)
            return _WRONG_USAGE
    count, resources = _workers(draws=command != "bake")
    shards = shards or _SHARDS_PER_WORKER * count
    words = [command, *arguments]
    if command == "bench" and "--json" not in words:
        words.append("--json")
    task = ray.remote(_run_shard).options(max_retries=retries, retry_exceptions=[ChildProcessError], **resources)
    started = [task.remote([*words, f"--shard={number}/{shards}"], os.getcwd()) for number in range(shards)]

    outcomes = []
    for number, reference in enumerate(started):
        try:
            outcomes.append(ray.get(reference))
        except ray.exceptions.RayError as error:
            outcomes.append(_Outcome(_FAILURE, "", f"error: shard {number}/{shards} was given up: {error}\n"))
    if command == "bench":
        # Shard I has every Nth input from number I on, so taking turns gives the order of a single process.
        turns = itertools.zip_longest(*(json.loads(outcome.results or "[]") for outcome in outcomes))
        print(json.dumps([report for turn in turns for report in turn if report], indent=2))
    else:
        print(*(outcome.results for outcome in outcomes), sep="", end="")
    # What is wrong with the command is wrong in every shard.
    print(*dict.fromkeys(outcome.error for outcome in outcomes), sep="", end="", file=sys.stderr)
    return max(outcome.status for outcome in outcomes)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m scree3d.cluster", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--address", default="auto", help="of the cluster; by default the one that this machine is in")
    parser.add_argument("--shards", type=int, help=f"by default {_SHARDS_PER_WORKER} for each worker")
    parser.add_argument("--retries", type=int, default=3, help="for a shard whose process has died (default 3)")
    parser.add_argument("command", choices=["dataset", "bake", "bench"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the command's own")
    given = parser.parse_args()
    if given.shards is not None and given.shards < 1:
        parser.error("--shards must be above 0")
    try:
        ray.init(address=given.address)
    except ConnectionError as error:
        print(f"error: there is no Ray cluster; `ray start --head` starts one. {error}", file=sys.stderr)
        return _FAILURE
    return run(given.command, given.arguments, shards=given.shards, retries=given.retries)


if __name__ == "__main__":
    sys.exit(main())
