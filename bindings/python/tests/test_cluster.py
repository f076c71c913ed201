"""A cluster of two nodes, in a network namespace that has only loopback."""

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from shapes import ball, write_obj

MODELS = 12
CHEAP = ["--size=32x32", "--no-shadows", "--no-ao", "--view=normals"]


def files(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_cluster_gives_what_one_process_does_though_a_worker_is_killed(tmp_path):
    for number in range(MODELS):
        write_obj(tmp_path / f"in/{number:02}.obj", *ball(6, bumps=number / 40))
    (tmp_path / "in/broken.ply").write_text("ply\nnonsense")
    # With processes of its own too, so that all of Ray ends with the scenario.
    isolated = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    environment = {**os.environ, "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_TOKEN": secrets.token_hex()}
    subprocess.run([*isolated, sys.executable, __file__], cwd=tmp_path, env=environment, check=True, timeout=900)

    def alone(*words):
        return subprocess.run([sys.executable, "-m", "scree3d", *words], cwd=tmp_path, check=False).returncode

    assert alone("dataset", "in", "-o", "alone", *CHEAP) == 1 and alone("bake", "in", "-o", "baked-alone") == 1
    assert len(list((tmp_path / "alone").iterdir())) == MODELS
    assert files(tmp_path / "cluster") == files(tmp_path / "alone")
    assert files(tmp_path / "baked") == files(tmp_path / "baked-alone")
    reports = json.loads((tmp_path / "bench.json").read_text())
    assert [report["scene"] for report in reports] == ["in/00.obj", "in/01.obj", "in/02.obj"]
    assert all(report["frame_ms"]["median"] > 0 for report in reports)


def drawing_processes():
    """Each one's number, and that of its Ray worker."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if b"\0scree3d\0dataset\0" in (process / "cmdline").read_bytes():
                yield int(process.name), int((process / "stat").read_text().rsplit(")", 1)[1].split()[1])
        except OSError:
            continue


def scenario():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    start = [Path(sys.executable).with_name("ray"), "start", "--node-ip-address=127.0.0.1", "--num-cpus=1"]
    start += ["--num-gpus=0", "--disable-usage-stats", "--object-store-memory=80000000"]
    # A socket's path may be only about 100 bytes long.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short:
        subprocess.run([*start, "--head", "--include-dashboard=false", f"--temp-dir={short}"], check=True)
        subprocess.run([*start, "--address=127.0.0.1:6379"], check=True)
        cluster = [sys.executable, "-m", "scree3d.cluster", "--address=127.0.0.1:6379", "--shards=2"]

        words = [*cluster, "dataset", "in", "-o", "cluster", *CHEAP]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as job:
            while len(list(Path("cluster").glob("[0-9]*.obj"))) < MODELS // 3:
                assert job.poll() is None, job.communicate()[1]
                time.sleep(0.005)
            drawing, worker = max(drawing_processes())
            for process in (drawing, worker):
                os.kill(process, signal.SIGKILL)
            assert len(list(Path("cluster").glob("[0-9]*.obj"))) < MODELS, "it was killed too late"
            messages = job.communicate()[1]
        assert job.returncode == 1 and "broken.ply" in messages and "given up" not in messages, messages

        assert subprocess.run([*cluster, "bake", "in", "-o", "baked"], check=False).returncode == 1
        words = [*cluster, "bench", "in/00.obj", "in/01.obj", "in/02.obj", "--frames=1", "--warmup=0", *CHEAP]
        Path("bench.json").write_bytes(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)


if __name__ == "__main__":
    scenario()
