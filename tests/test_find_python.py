"""The Makefile's search for an interpreter."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")

SCRIPT = Path(__file__).parents[1] / "scripts/find_python.sh"
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


def write_program(path, command):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)


def find_python(version, home):
    environment = {"HOME": str(home), "PATH": str(home / "bin")}
    command = [shutil.which("sh"), SCRIPT, version]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "location", ["bin/python3", f".pyenv/versions/{VERSION}.2/bin/python3", "uv/python"]
)
def test_interpreter_is_found_behind_a_failing_shim(tmp_path, location):
    write_program(tmp_path / f"bin/python{VERSION}", "exit 127")
    write_program(tmp_path / "bin/uv", f'echo "{tmp_path}/uv/python"')
    write_program(tmp_path / location, f'exec "{sys.executable}" "$@"')
    assert find_python(VERSION, tmp_path).stdout == f"{sys.executable}\n"


def test_other_version_is_rejected_with_install_commands(tmp_path):
    write_program(tmp_path / "bin/python3", f'exec "{sys.executable}" "$@"')
    (tmp_path / "bin/cat").symlink_to(shutil.which("cat"))
    result = find_python("3.99", tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "uv python install 3.99" in result.stderr
