"""Setuptools' build backend, run with the packages of the Python that is being installed into.

The extension works only with the PyTorch that it is compiled against. A build requirement would
fetch some other one, so there is none, and this looks where the user's own lies.
"""

import site
import sys
from importlib.util import find_spec

if not find_spec("torch"):
    own = [site.getusersitepackages()] if sys.prefix == sys.base_prefix else []
    for folder in own + site.getsitepackages():
        site.addsitedir(folder)

for needed in ("torch", "setuptools"):
    if not find_spec(needed):
        sys.exit(
            f"tutti_torch needs {needed} to build, and {sys.executable} has none. Install it "
            "first; with a tool other than pip, also turn build isolation off."
        )

from setuptools.build_meta import *  # noqa: E402, F403
