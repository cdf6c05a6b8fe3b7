"""Runs NN Explorer from a checkout, and first sets up whatever is missing.

python3 packaging/start.py [ARGUMENTS]     the window, or a command such as 'train mlp'
python3 packaging/start.py test [OPTIONS]  the tests

Any Python 3 can start it. It looks for the version in .python-version, and makes .venv with that.
"""

import contextlib
import ctypes
import hashlib
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
VERSION = (ROOT / ".python-version").read_text().strip()
# A free-threaded build has the right number, but Qt has no wheel for it.
PRINT_VERSION = (
    "import sys, sysconfig; "
    "print('%d.%d' % sys.version_info[:2] + ('t' if sysconfig.get_config_var('Py_GIL_DISABLED') else ''))"
)

# What Qt's wheels expect of a Linux system, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libpulse.so.0": "libpulse0",
    "libva-drm.so.2": "libva-drm2",
    "libva.so.2": "libva2",
    "libXrandr.so.2": "libxrandr2",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
TEST_PROGRAMS = {"Xvfb": "xvfb", "xdotool": "xdotool"}
BUNDLE = ENVIRONMENT / "NN Explorer.app"
BUNDLE_INFO = {
    "CFBundleExecutable": "python",
    "CFBundleIdentifier": "org.nn-explorer.checkout",
    "CFBundleName": "NN Explorer",
    "CFBundlePackageType": "APPL",
    "NSCameraUsageDescription": "The network looks through the camera. Pictures stay on this Mac.",
    "NSHighResolutionCapable": True,
}
PYTEST = ["pytest", "--numprocesses=2", "--dist=worksteal"]


def run(*command, **options):
    if subprocess.call(list(map(str, command)), stdout=sys.stderr, **options):
        sys.exit(f"This failed: {' '.join(map(str, command))}")


def loads(library):
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


def see_to_system(testing):
    libraries = [library for library in QT_LIBRARIES if not loads(library)]
    programs = [program for program in TEST_PROGRAMS if testing and not shutil.which(program)]
    if not libraries and not programs:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"Install these with your system's package manager, then run this again: {libraries + programs}")
    install = ["apt-get", "install", "-y", *map({**QT_LIBRARIES, **TEST_PROGRAMS}.get, libraries + programs)]
    sudo = ["sudo", "-n"] if os.geteuid() else []
    if sudo and (not shutil.which("sudo") or subprocess.call([*sudo, "true"], stderr=subprocess.DEVNULL)):
        sys.exit(f"Qt needs system packages. Install them, then run this again:\n\n  sudo {' '.join(install)}")
    run(*sudo, "apt-get", "update")
    run(*sudo, *install, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def output_of(*command):
    """What a command prints, or nothing if it is missing or fails. pyenv and uv read .python-version in ROOT."""
    try:
        return subprocess.check_output(list(map(str, command)), stderr=subprocess.DEVNULL, cwd=ROOT).decode().strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def is_right_version(python):
    return output_of(python, "-c", PRINT_VERSION) == VERSION


def pythons():
    """Interpreters that may be the right one: this one, those on the PATH, and those that installers keep off it."""
    name = f"python{VERSION}"
    yield sys.executable
    yield from (Path(folder, each) for each in (name, "python3", "python") for folder in os.get_exec_path())
    yield output_of("py", f"-{VERSION}", "-c", "import sys; print(sys.executable)")
    yield output_of("uv", "python", "find", "--system", VERSION)
    yield from Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")).glob(f"versions/{VERSION}*/bin/{name}")
    if sys.platform == "darwin":
        prefixes = ("/opt/homebrew", "/usr/local", f"/Library/Frameworks/Python.framework/Versions/{VERSION}")
        yield from (Path(prefix, "bin", name) for prefix in prefixes)


def make_environment():
    """Replaces a .venv that is broken or of another version, once there is a Python to make the new one with."""
    for python in filter(None, pythons()):
        if is_right_version(python):
            if ENVIRONMENT.exists():
                print(f"Rebuilding .venv with Python {VERSION}.", file=sys.stderr)
            run(python, "-m", "venv", "--clear", ENVIRONMENT, cwd=ROOT)
            return
    sys.exit(
        f"NN Explorer needs Python {VERSION}: install it from python.org/downloads "
        f"or with 'uv python install {VERSION}', then run this again."
    )


def see_to_environment(testing):
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT))
    stamp = ENVIRONMENT / f"installed-{'dev' if testing else 'app'}-{wanted.hexdigest()[:12]}"
    if not is_right_version(PYTHON) or not (stamp.exists() or output_of(PYTHON, "-m", "pip", "--version")):
        make_environment()
    if stamp.exists():
        return
    print("Installing into .venv. This takes a few minutes, the first time only.", file=sys.stderr)
    run(
        PYTHON,
        "-m",
        "pip",
        "install",
        "-c",
        CONSTRAINTS,
        "-e",
        ".[atari,timm,dev]" if testing else ".[timm]",
        cwd=ROOT,
    )
    stamp.touch()


def make_bundle(python):
    """Puts a copy of the interpreter at `python`, in a fresh bundle."""
    shutil.rmtree(BUNDLE, ignore_errors=True)
    python.parent.mkdir(parents=True)
    (BUNDLE / "Contents" / "Info.plist").write_bytes(plistlib.dumps(BUNDLE_INFO))
    # A framework's python only starts the real program, so the running process is asked which that is.
    real = Path(output_of(PYTHON, "-c", "import psutil; print(psutil.Process().exe())"))
    shutil.copy(real, python)
    if (real.parent.parent / "lib").is_dir():
        (BUNDLE / "Contents" / "lib").symlink_to(real.parent.parent / "lib")  # where it may look for libpython
    output_of("codesign", "--force", "--sign", "-", BUNDLE)


def bundled_python():
    """A Python for the window on macOS, where Qt asks for the camera only from a bundle that gives a reason."""
    python = BUNDLE / "Contents" / "MacOS" / "python"
    os.environ["__PYVENV_LAUNCHER__"] = str(PYTHON)  # so that the copy runs in .venv

    def works():
        return output_of(python, "-c", "import ssl, sys; print(sys.prefix)") == str(ENVIRONMENT)

    if works():
        return python
    with contextlib.suppress(OSError):
        make_bundle(python)
    if works():
        return python
    print("The application bundle could not be made, so macOS may refuse the camera.", file=sys.stderr)
    return PYTHON


def main(arguments):
    testing = arguments[:1] == ["test"]
    opens_window = len(arguments) <= 1 and not {"list", "-h", "--help"} & set(arguments)
    if sys.platform == "linux" and (testing or opens_window):
        see_to_system(testing)
    see_to_environment(testing)
    python = bundled_python() if sys.platform == "darwin" and opens_window and not testing else PYTHON
    command = [str(python), "-m", *([*PYTEST, *arguments[1:]] if testing else ["explorer", *arguments])]
    if testing:
        os.chdir(ROOT)
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # each of the two processes has a core to itself
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
