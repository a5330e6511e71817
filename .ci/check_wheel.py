"""Build the wheel, and use it as a newcomer would: outside the checkout, with no extras."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent
WHEEL_LIMIT, FILE_LIMIT = 100_000_000, 50_000_000  # PyPI's limit, and GitHub's warning

with TemporaryDirectory() as scratch:
    folder = Path(scratch)

    def run(*command):
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    size, largest = wheel.stat().st_size, max(member.file_size for member in ZipFile(wheel).infolist())
    print(f"Wheel: {size / 1e6:.1f} MB; its largest file: {largest / 1e6:.1f} MB")
    assert size < WHEEL_LIMIT and largest < FILE_LIMIT

    venv.create(folder / "env", with_pip=True)
    pip, umbrage = folder / "env/bin/pip", folder / "env/bin/umbrage"
    run(pip, "install", "--quiet", wheel)
    assert "torch" not in run(pip, "freeze")

    verdicts = run(umbrage, "check", "--json", "You are an idiot.", "Vielen Dank!").splitlines()
    assert [json.loads(line)["toxic"] for line in verdicts] == [True, False]
    for suffix in ("csv", "xlsx", "parquet"):
        run(umbrage, "scan", ROOT / "examples/comments.csv", "-o", f"scanned.{suffix}")
    assert "AUC" in run(umbrage, "evaluate", "scanned.csv", "--label", "umbrage_toxic")
    for command in ("calibrate", "moderate", "report", "sample", "serve", "train"):
        run(umbrage, command, "--help")
    print("The wheel works without extras.")
