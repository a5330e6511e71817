"""Running one platform's loops until one fails or the process is told to stop."""

import queue
import threading
import time
from urllib.parse import quote

from filelock import FileLock, Timeout

from umbrage import Detector, Policy
from umbrage.errors import UmbrageError
from umbrage.moderation.dispatcher import Dispatcher
from umbrage.moderation.engine import Engine
from umbrage.moderation.platform import Loop, Platform, log
from umbrage.moderation.store import Database
from umbrage.moderation.store.journal import Journal
from umbrage.moderation.store.outbox import Outbox

_GRACE_SECONDS = 5
_WAKE_SECONDS = 0.1


def moderate(platform: Platform, detector: Detector, policy: Policy, database: Database) -> None:
    """Returns on Ctrl-C. Every step is on disk before the next, so a kill is as safe as that."""
    # A second process would take the first one's started actions for interrupted ones.
    lock = FileLock(f"{database.path.resolve()}.{quote(platform.source, safe='')}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UmbrageError(f"Another process is moderating {platform.source} with {database.path}.") from None
    journal = Journal(database, platform.source)
    journal.set_problem("")
    engine = Engine(detector, policy, journal, platform.roles)
    dispatcher = Dispatcher(platform, Outbox(database, platform.source))
    failures: queue.SimpleQueue[Exception] = queue.SimpleQueue()

    def guarded(task: Loop) -> None:
        try:
            task()
        except Exception as error:
            failures.put(error)

    problem = "The moderator has stopped."
    try:
        _announce(platform, detector, policy, database)
        for task in (*platform.loops(engine.see, journal), dispatcher.run, database.keep_forgetting):
            threading.Thread(target=guarded, args=[task], daemon=True).start()
        while failures.empty():
            time.sleep(_WAKE_SECONDS)  # on Windows, Ctrl-C cannot interrupt a wait for the queue
        raise failures.get()
    except KeyboardInterrupt:
        log.info("Stopped.")
    except UmbrageError as error:
        problem += f" {error}"
        raise
    finally:
        # Never released: the threads end with the process, between two steps.
        for busy in (dispatcher.busy, engine.busy):
            busy.acquire(timeout=_GRACE_SECONDS)
        journal.set_problem(problem)


def _announce(platform: Platform, detector: Detector, policy: Policy, database: Database) -> None:
    if "self_harm" not in detector.categories:
        log.warning("This model cannot recognise self-harm, so such posts are judged like any other.")
    steps = [step for rule in policy.rules for step in rule.steps()]
    at_once = ", ".join(sorted({step.kind for step in steps if not step.needs_approval}))
    log.info("Moderating %s with %s.", platform.source, detector.name)
    log.info("Without a person's approval: %s.", at_once or "nothing is done to anyone")
    log.info("Decisions are kept in %s for %d days.", database.path.resolve(), database.retention_days)
