"""The launcher, in a copy of the checkout, with shell scripts standing in for other Pythons."""

import os
import plistlib
import runpy
import shutil
import sys
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.skipif(os.name == "nt", reason="The stand-ins are shell scripts.")


def python_of_version(version, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho {version}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """As started by Python 3.15, on a machine that has no other. It records the installs instead of running them."""
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    for name in (".python-version", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.setattr(sys, "executable", str(python_of_version("3.15", tmp_path / "bin" / "python3")))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path / "pyenv"))
    names = runpy.run_path(str(tmp_path / "packaging" / "start.py"))["run"].__globals__
    really_run, names["installs"] = names["run"], []

    def run(*command, **options):
        if "pip" in command:
            names["installs"].append(command)
        else:
            really_run(*command, "--without-pip", **options)

    names["run"] = run
    return names


def test_without_the_right_python_it_says_how_to_get_one_and_keeps_the_environment(launcher, tmp_path):
    old = python_of_version("3.11", tmp_path / ".venv" / "bin" / "python")
    with pytest.raises(SystemExit, match=r"needs Python 3\.14: install it from python\.org"):
        launcher["see_to_environment"](testing=False)
    assert old.exists()


@pytest.mark.parametrize("place", ["bin", "pyenv/versions/3.14.2/bin"])
def test_it_finds_the_right_python_and_rebuilds_an_environment_of_another(launcher, tmp_path, place):
    python_of_version("3.11", tmp_path / ".venv" / "bin" / "python")
    (left_over := tmp_path / ".venv" / "left-over").touch()
    (tmp_path / place).mkdir(parents=True, exist_ok=True)
    (tmp_path / place / "python3.14").symlink_to(Path(sys._base_executable).resolve())
    launcher["see_to_environment"](testing=False)
    assert launcher["is_right_version"](launcher["PYTHON"])
    assert not left_over.exists()
    launcher["see_to_environment"](testing=False)
    assert len(launcher["installs"]) == 1


def test_on_macos_the_window_runs_in_the_environment_from_a_bundle_that_may_use_the_camera(launcher, monkeypatch):
    launcher["run"](sys._base_executable, "-m", "venv", launcher["ENVIRONMENT"])
    monkeypatch.setenv("PYTHONPATH", str(Path(psutil.__file__).parent.parent))
    monkeypatch.setenv("__PYVENV_LAUNCHER__", "")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "execv", lambda _, command: started.extend(command))
    started, launcher["see_to_environment"] = [], lambda testing: None
    launcher["main"]([])
    program = Path(started[0])
    info = plistlib.loads((program.parent.parent / "Info.plist").read_bytes())
    assert info["CFBundleExecutable"] == program.name
    assert info["NSCameraUsageDescription"]
    assert launcher["output_of"](program, "-c", "import sys; print(sys.prefix)") == str(launcher["ENVIRONMENT"])
