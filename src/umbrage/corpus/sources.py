"""The bytes of a set's files: from a folder that the user names, or else downloaded once to a cache."""

import gzip
import hashlib
import io
import logging
import os
import tempfile
import urllib.request
import zipfile
import zlib
from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from umbrage.corpus.catalogue import DataFile, DataSet
from umbrage.errors import UmbrageError

PUBLIC_SOURCE = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 60

logger = logging.getLogger(__name__)


def locate(data_sets: Iterable[DataSet], folder: Path | None, *, accept_terms: bool = False) -> Path:
    """The folder that holds these sets. Only when the caller names none is anything downloaded."""
    if folder is not None:
        return Path(folder)
    cache = Path(os.environ.get("UMBRAGE_CACHE") or user_cache_path("umbrage")) / "data"
    missing = {  # by path, since a file with two columns of text is listed twice
        cache / data_set.name / file.name: (data_set, file)
        for data_set in data_sets
        for file in data_set.files
        if not (cache / data_set.name / file.name).exists()
    }
    _show_terms({data_set.name: data_set for data_set, _ in missing.values()}.values(), accept_terms)
    for path, (_, file) in missing.items():
        _store(_download(file), path)
    return cache


def read_file(data_set: DataSet, file: DataFile, folder: Path) -> bytes:
    """The file as it was published."""
    path = folder / data_set.name / file.name
    try:
        stored = path.read_bytes()
        content = gzip.decompress(stored) if path.suffix == ".gz" else stored
    except FileNotFoundError:
        raise UmbrageError(
            f"{path} is missing. Name a folder that holds {data_set.name}, or name none to download it."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise UmbrageError(f"{path} cannot be read ({error}). Remove it and fetch it again.") from error
    if not _is_intact(content, file):
        raise UmbrageError(f"{path} does not match its checksum. Remove it and fetch it again.")
    return content


def _show_terms(data_sets: Iterable[DataSet], accepted: bool) -> None:
    terms = "\n".join(
        f"  {data_set.name} ({data_set.credit}): terms {data_set.terms}; licence: {data_set.licence}"
        for data_set in data_sets
        if data_set.terms != "open"
    )
    if terms and not accepted:
        raise UmbrageError(
            f"These data sets are not openly licensed:\n{terms}\n"
            "If their terms allow your use, pass --accept-terms to download them."
        )
    if terms:
        logger.warning("Downloading under terms that you accepted:\n%s", terms)


def _download(file: DataFile) -> bytes:
    source = os.environ.get("UMBRAGE_DATA_URL") or PUBLIC_SOURCE
    url = f"{source.rstrip('/')}/{file.repo}/{file.commit}/{quote(file.path)}"
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read()
        if file.member:
            content = zipfile.ZipFile(io.BytesIO(content)).read(file.member)
    except (OSError, HTTPException, zipfile.BadZipFile, KeyError) as error:
        raise UmbrageError(
            f"Could not download {url} ({error}). Try again, or name a folder of data sets with --data."
        ) from error
    if not _is_intact(content, file):
        raise UmbrageError(f"{url} does not match its checksum, so it was not kept.")
    return content


def _is_intact(content: bytes, file: DataFile) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def _store(content: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A file under its final name is taken to be complete, so it gets that name last.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        partial = Path(scratch) / path.name
        partial.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
        partial.replace(path)
