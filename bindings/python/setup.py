"""Compiles the extension. All else about the package is in pyproject.toml."""

import os
import runpy
import shlex
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildAgainstTorch(build_ext):
    def build_extension(self, ext: Extension) -> None:
        # Not at the top: it takes seconds, and pip runs this file several times.
        import torch
        from torch.utils import cpp_extension

        package = Path(self.get_ext_fullpath(ext.name)).parent
        package.mkdir(parents=True, exist_ok=True)
        provide = runpy.run_path("building/libtutti.py")["provide"]
        compile_flags, ext.extra_link_args = provide(package, Path(self.build_temp))

        ext.extra_compile_args = [
            *("-std=c++20", "-O2", "-g0", "-fvisibility=hidden"),
            f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
            *compile_flags,
            *(f"-isystem{folder}" for folder in cpp_extension.include_paths()),
            *shlex.split(os.environ.get("CXXFLAGS", "")),  # last, so that they win
        ]
        ext.library_dirs = cpp_extension.library_paths()
        ext.libraries = ["c10", "torch_cpu", "torch_python"]
        self.force = True  # What an earlier build has left may be for another PyTorch.
        super().build_extension(ext)
        (package / "torch_version.txt").write_text(torch.__version__)


setup(
    ext_modules=[Extension("tutti_torch._C", ["csrc/module.cpp"], language="c++")],
    cmdclass={"build_ext": BuildAgainstTorch},
)
