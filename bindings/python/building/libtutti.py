"""Finds the libtutti to compile against, or builds one to go inside the package."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[3]

CURE = (
    "Install Tutti and put its lib/pkgconfig in PKG_CONFIG_PATH, or run ./bootstrap in a clone of "
    "Tutti and set TUTTI_BUILD_DIR to the clone's build folder."
)


def provide(package: Path, scratch: Path) -> tuple[list[str], list[str]]:
    """Return flags for the compiler and the linker. It may add to the package's folder."""
    bundle = package / "lib"
    shutil.rmtree(bundle, ignore_errors=True)

    if build := os.environ.get("TUTTI_BUILD_DIR"):
        return _bundle(Path(build), bundle)
    if shutil.which("pkg-config") and subprocess.call(["pkg-config", "--exists", "tutti"]) == 0:
        return _ask_pkg_config("--cflags"), _ask_pkg_config("--libs")
    return _bundle(_build(scratch.resolve() / "libtutti"), bundle)


def _ask_pkg_config(question: str) -> list[str]:
    return shlex.split(subprocess.check_output(["pkg-config", question, "tutti"], text=True))


def _build(folder: Path) -> Path:
    if not (SOURCES / "configure.ac").exists():
        sys.exit(f"tutti_torch finds neither an installed Tutti nor its sources. {CURE}")

    # The variable is empty until the Makefile has been read, so a second make gets its value.
    goal = "bundle: ; $(MAKE) lib/libtutti.la $(pkglib_LTLIBRARIES)"
    steps = [
        [str(SOURCES / "configure"), "--quiet"],
        ["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "--eval", goal, "bundle"],
    ]
    if not (SOURCES / "configure").exists():
        steps.insert(0, ["autoreconf", "--install", str(SOURCES)])
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for step in steps:
            subprocess.run(step, cwd=folder, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"tutti_torch finds no installed Tutti, and cannot build one: {error}\n{CURE}")
    return folder


def _bundle(build: Path, bundle: Path) -> tuple[list[str], list[str]]:
    libraries = [path for path in build.glob("lib/.libs/libtutti.so.*") if len(path.suffixes) == 2]
    if not libraries or not build.is_absolute():
        sys.exit(f"{build} is not the absolute path of a folder where Tutti is built. {CURE}")

    (bundle / "tutti").mkdir(parents=True)
    library = shutil.copy(libraries[0], bundle)
    for plugin in build.glob("lib/tutti/.libs/*.so"):
        shutil.copy(plugin, bundle / "tutti")
    return [f"-I{SOURCES / 'include'}"], [str(library), "-Wl,-rpath,$ORIGIN/lib"]
