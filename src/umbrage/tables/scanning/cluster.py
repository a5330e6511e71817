"""A job's files on Ray Data.

Each worker loads the model once and scans whole files, just as the plain scan does. An output appears only
when it is whole, so a task that Ray runs again after a worker's death resumes, and cannot double a row.
"""

import json
import logging
import os
import pickle
import site
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from umbrage.detection.detector import Detector
from umbrage.errors import UmbrageError
from umbrage.extras import needs_extra
from umbrage.tables.scanning import ScanSummary
from umbrage.tables.scanning.job import FileTask, Outcome

LOCAL = "local"
_QUIET = {"RAY_DATA_USAGE_DISABLED": "1", "RAY_BACKEND_LOG_LEVEL": "fatal"}


class Scanner:
    """One worker. It reports a problem as its files' outcome: Ray would restart it for ever if it raised."""

    def __init__(self, tasks: Sequence[FileTask], pickled_detector: bytes) -> None:
        self._tasks = tasks
        self._problem = None
        try:
            self._detector = pickle.loads(pickled_detector)  # which compares the fingerprints
        except UmbrageError as error:
            self._problem = f"A worker cannot load the model. {error}"

    def __call__(self, item: dict[str, Any]) -> dict[str, Any]:
        outcome = self._problem or self._tasks[item["id"]].run(self._detector)
        return {"id": item["id"], "outcome": json.dumps(outcome, default=asdict)}


def scan_on_ray(
    tasks: Sequence[FileTask], address: str, detection: dict[str, Any]
) -> Iterator[tuple[FileTask, Outcome]]:
    """Yields files as they finish. Every node must see the files, and the model, under the same paths."""
    with _connected(address) as ray:
        cores = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
        # With fewer files than cores, each worker takes several.
        threads = detection["threads"] or max(1, min(max(cores), sum(cores) // len(tasks)))
        workers = min(len(tasks), sum(count // threads for count in cores))
        if not workers:
            raise UmbrageError(
                f"No node of the Ray cluster has {threads} cores. Add one, or lower --threads."
            )
        detection = {**detection, "threads": threads}
        detector = Detector(**detection)
        outcomes = ray.data.from_items(
            [{"id": i} for i in range(len(tasks))], override_num_blocks=len(tasks)
        ).map(
            Scanner,
            fn_constructor_args=(tasks, pickle.dumps(detector)),
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
            num_cpus=threads,
        )
        for batch in outcomes.iter_batches(batch_size=None, prefetch_batches=0):
            for position, text in zip(batch["id"], batch["outcome"], strict=True):
                outcome = json.loads(text)
                yield tasks[position], outcome if isinstance(outcome, str) else ScanSummary(**outcome)


def private_ray_environment(home: Path) -> dict[str, str]:
    """Variables under which Ray keeps to this machine. They must be set before Ray is imported."""
    # Even with usage reports off, Ray probes cloud metadata addresses unless it finds this file at home.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "",  # or a cluster reports that its reports are off
        # Despite its name, this keeps Ray on the loopback address on Linux too.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    with ExitStack() as stack:
        stack.enter_context(_environment(_QUIET))
        if address == LOCAL:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.enter_context(_environment(private_ray_environment(home)))
        with needs_extra("ray"):
            import ray
            import ray.data
            import ray.exceptions

        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, include_dashboard=False)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise UmbrageError(f"Cannot reach Ray at {address}. Is it running? Ray says: {error}") from error
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        ray.data.DataContext.get_current().enable_progress_bars = False
        try:
            yield ray
        except ray.exceptions.RayError as error:
            raise UmbrageError(
                f"Ray stopped the scan. Run the same command again to resume. {error}"
            ) from error
