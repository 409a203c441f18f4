# pip builds this package; make only ships it.
EXTRA_DIST += ruff.toml %D%/MANIFEST.in %D%/pyproject.toml %D%/setup.py \
	%D%/building/backend.py %D%/building/libtutti.py \
	%D%/csrc/arguments.hpp %D%/csrc/backend.hpp %D%/csrc/communicator.hpp %D%/csrc/lane.hpp \
	%D%/csrc/module.cpp %D%/csrc/moves.hpp %D%/csrc/peer.hpp %D%/csrc/reductions.hpp \
	%D%/csrc/tensors.hpp %D%/tutti_torch/__init__.py %D%/tutti_torch/_C.pyi \
	%D%/tutti_torch/_group.py %D%/tutti_torch/py.typed
