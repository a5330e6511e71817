"""`scan --ray` on a real Ray, which listens on the loopback address only."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner

from umbrage.cli import main
from umbrage.tables.scanning.cluster import Scanner, private_ray_environment

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.skipif(
    find_spec("ray") is None or sys.platform != "linux", reason="needs the ray extra, on Linux"
)

SCAN = [sys.executable, "-m", "umbrage", "scan"]
TWO_NODES = """
import sys
from ray.cluster_utils import Cluster

node = {"num_cpus": 1, "object_store_memory": 80_000_000, "include_dashboard": False}
cluster = Cluster(initialize_head=True, head_node_args=node)
cluster.add_node(**node)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@pytest.fixture
def cluster(tmp_path):
    """The process that holds the two nodes, their address, and the environment for a scan that uses them."""
    environment = os.environ | private_ray_environment(tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", TWO_NODES], env=environment, **pipes) as process:
        yield psutil.Process(process.pid), process.stdout.readline().strip(), environment


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def worker_in_mid_file(nodes):
    """A worker of this cluster that has saved results and has more rows to go."""
    for process in nodes.children(recursive=True):
        with suppress(psutil.Error, FileNotFoundError):
            for file in process.open_files():
                if (
                    file.path.endswith(".long.csv.partial/results.jsonl")
                    and Path(file.path).stat().st_size > 10_000
                ):
                    return process
    return None


def test_two_nodes_give_the_plain_scans_rows_though_a_worker_is_killed(cluster):
    nodes, address, environment = cluster
    # Long enough to be caught in the middle; most rows have no text, which keeps the test quick.
    rows = (f"{number},{'' if number % 10 else f'idiot {number}'}\n" for number in range(12_000))
    Path("in/long.csv").write_text("id,text\n" + "".join(rows))
    for day in range(3):
        Path(f"in/{day}.csv").write_text(f"id,text\n00{day},Thank you\n1,You fucking idiot\n2,\n")

    command = [*SCAN, "in", "-o", "shared", "--ray", address]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as scan:
        while (worker := worker_in_mid_file(nodes)) is None:
            assert scan.poll() is None, scan.stderr.read()
            time.sleep(0.05)
        worker.kill()
        log = scan.communicate(timeout=300)[1]
    assert scan.returncode == 0, log
    assert "Resumed after row" in log
    assert CliRunner().invoke(main, ["scan", "in", "-o", "plain"]).exit_code == 0
    assert len(contents("plain")) == 4
    assert contents("shared") == contents("plain")


def test_without_an_address_ray_runs_here():
    Path("in/a.csv").write_text("id,text\n007,You fucking idiot\n008,Thank you\n")
    options = ["--keep", "toxic", "--threshold", "0.5", "--output-format", "jsonl.gz"]
    subprocess.run([*SCAN, "--ray", "in/*.csv", "-o", "ray", *options], check=True, timeout=300)
    CliRunner().invoke(main, ["scan", "in", "-o", "plain", *options])
    assert list(contents("ray")) == ["a.jsonl.gz"]
    assert contents("ray") == contents("plain")


def test_a_worker_with_another_model_refuses_its_files(detector):
    other = pickle.dumps(detector).replace(detector.fingerprint.encode(), b"0" * len(detector.fingerprint))
    assert "another model" in Scanner([], other)({"id": 0})["outcome"]
