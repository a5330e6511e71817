import gzip
import hashlib
from unittest.mock import patch

import msgspec
import pytest

from umbrage.corpus.catalogue import DataSet, catalogue


@pytest.fixture
def declare(tmp_path):
    """Replaces the catalogue with made-up sets in tmp_path. Each file is a list of (text, label) rows."""

    def declare_set(name, files, *, member=None, **fields):
        (tmp_path / name).mkdir()
        declared = []
        for split, rows in files.items():
            content = "".join(f"{text}\t{label}\n" for text, label in [("text", "label"), *rows]).encode()
            (tmp_path / name / f"{split}.tsv.gz").write_bytes(gzip.compress(content))
            declared.append(
                {
                    "name": f"{split}.tsv.gz",
                    "repo": "owner/repo",
                    "commit": "c0ffee",
                    "path": f"{name} {split}",
                    "member": member,
                    "sha256": hashlib.sha256(content).hexdigest(),
                    "format": "unquoted-tsv",
                    "split": split,
                }
            )
        defaults = {
            "title": name,
            "credit": "its makers",
            "labelled_by": "a test",
            "licence": "its licence",
            "licence_checked": True,
            "terms": "open",
            "languages": ["en"],
            "labels": {"label": {"1": {"toxic": True}, "0": {"toxic": False}}},
        }
        catalogue()[name] = msgspec.convert({"name": name, "files": declared} | defaults | fields, DataSet)

    with patch.dict(catalogue(), clear=True):
        yield declare_set
