"""Turns a missing optional dependency into the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from umbrage.errors import UmbrageError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports that work only with `extra` installed."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] == "umbrage":
            raise
        raise UmbrageError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f"In Umbrage's folder, run: pip install '.[{extra}]'"
        ) from error
