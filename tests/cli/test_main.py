import subprocess
import sys

import pytest
from click.testing import CliRunner

from umbrage import UmbrageError
from umbrage.cli import COMMANDS, main
from umbrage.extras import needs_extra


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed_and_explains_itself(name):
    assert name in CliRunner().invoke(main, ["--help"]).stdout
    assert CliRunner().invoke(main, [name, "--help"]).exit_code == 0


def test_the_version_names_the_model(detector):
    assert detector.name in CliRunner().invoke(main, ["--version"]).stdout


def test_an_error_is_one_line(tmp_path):
    result = CliRunner().invoke(main, ["check", "--model", str(tmp_path), "hi"])
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ")
    assert result.stderr.count("\n") == 1


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(UmbrageError, match=r"pip install '\.\[server\]'"), needs_extra("server"):
        import a_package_that_is_not_installed  # noqa: F401


def test_check_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "umbrage", "check", "hi"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "onnxruntime" in modules
    assert not modules & {"torch", "pyarrow", "openpyxl", "xlsxwriter", "rich", "ray"}
