"""The manual's `python` and `sh` examples, run against the test's own server."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent.parent / "docs"
DOCUMENTED_URL = "http://127.0.0.1:8642"
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["sh", "-e", "-c"]}
EXAMPLES = [
    pytest.param(language, code, id=f"{page}-{number}")
    for page in ("migrating", "server")
    for number, (language, code) in enumerate(
        re.findall(r"```(python|sh)\n(.*?)```", (DOCS / f"{page}.md").read_text("utf-8"), re.DOTALL)
    )
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_the_example_runs(server, tmp_path, language, code):
    assert "://" not in code.replace(DOCUMENTED_URL, "")
    command = [*RUNNERS[language], code.replace(DOCUMENTED_URL, server.url)]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
