"""Running a long job in another process.

A thread would not do: a parser in Python holds the interpreter's lock, and every other request would wait for
it at each of its steps. Nor can a thread be stopped when its caller leaves.
"""

import signal
import traceback
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from anyio import to_process

from umbrage.server.refusals import Refusal

WORKER_FRAMES = "worker_frames"  # an attribute of a job's error

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


async def in_other_process(
    job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """The job, its arguments, its result and its errors travel as pickles. Cancelling kills the process.

    A process that has finished is kept for the next job, with the detector that it has loaded.
    """
    try:
        return await to_process.run_sync(_run_job, partial(job, *args, **kwargs), cancellable=True)
    except KeyboardInterrupt:  # Ctrl-C reached the process while it was starting
        raise Refusal(503, "The server is stopping.", "stopping") from None


def _run_job(job: Callable[[], Result]) -> Result:
    # Ctrl-C and service managers signal every process, but the server still answers what it has accepted.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    try:
        return job()
    except Exception as error:
        vars(error)[WORKER_FRAMES] = traceback.format_tb(error.__traceback__)  # a pickle drops the traceback
        raise
