# For PyInstaller. Run packaging/freeze.py, which first makes the icons.
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT, VERSION = HERE.parent.parent, version("nn-explorer")
ICON = {"win32": str(ROOT / "build" / "icon.ico"), "darwin": str(ROOT / "build" / "icon.icns")}.get(sys.platform)
ATARI = ["ale_py"] if find_spec("ale_py") else []

analysis = Analysis(
    [str(ROOT / "explorer" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(ROOT / "assets"), "explorer/assets"),
        (str(ROOT / "docs"), "explorer/docs"),
        # pillow-heif's has the licences of what it bundles. The others read their own versions there.
        *(each for package in ("nn-explorer", "pillow-heif", "httpx2", "httpcore2", *ATARI) for each in copy_metadata(package)),
        *(each for package in ("chardet", "gymnasium", *ATARI) for each in collect_data_files(package)),
    ],
    binaries=collect_dynamic_libs("torchvision", search_patterns=["*.so", "*.pyd"]),
    # Gymnasium imports its environments by name.
    hiddenimports=[*collect_submodules("explorer"), *collect_submodules("chardet"), *collect_submodules("gymnasium.envs"), *ATARI],
    excludes=["h5py", "jax", "keras", "matplotlib", "mypy", "pandas", "pytest", "scipy", "tensorboard", "tkinter", "triton"],
    # Exported scripts quote our source, and torch reads that of timm.
    module_collection_mode={"explorer": "py", "timm": "pyz+py"},
)
modules = PYZ(analysis.pure)


def program(name, console):
    settings = {"manifest": str(HERE / "windows.manifest")} if sys.platform == "win32" else {}
    return EXE(modules, analysis.scripts, name=name, console=console, icon=ICON, exclude_binaries=True, **settings)


# Windows and macOS tell a program with a window from one for the terminal.
programs = [] if sys.platform == "linux" else [program("NN Explorer", console=False)]
programs.append(program("nn-explorer", console=True))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="nn-explorer")

if sys.platform == "darwin":
    PROJECT = "org.nn-explorer.project"
    BUNDLE(
        folder,
        name="NN Explorer.app",
        icon=ICON,
        version=VERSION,
        bundle_identifier="org.nn-explorer.app",
        info_plist={
            "CFBundleExecutable": "NN Explorer",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "NSCameraUsageDescription": "The network looks through the camera. Pictures stay on this Mac.",
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "NN Explorer project", "CFBundleTypeRole": "Editor", "LSItemContentTypes": [PROJECT]}
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": PROJECT,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["nnx"]},
                }
            ],
        },
    )
