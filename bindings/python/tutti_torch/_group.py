"""Loads the extension, and makes the backend of one process group."""

import atexit
import os
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import Backend, Store, _DistributedBackendOptions

_REINSTALL = "build it again, with: pip install --force-reinstall --no-deps --no-cache-dir SOURCE"


def _check_torch() -> None:
    """PyTorch's C++ classes change between releases, and the wrong ones would crash."""
    built_for = Path(__file__).with_name("torch_version.txt").read_text()
    if built_for.split(".")[:2] != torch.__version__.split(".")[:2]:
        raise ImportError(
            f"tutti_torch was built for PyTorch {built_for}, but this is {torch.__version__}; "
            + _REINSTALL
        )


_check_torch()
try:
    from tutti_torch import _C
except ImportError as error:
    raise ImportError(
        f"tutti_torch cannot load its extension ({error}); put a missing library in "
        f"LD_LIBRARY_PATH, or {_REINSTALL}"
    ) from error

atexit.register(_C.stop_all)
# A child has none of the threads that it would wait for.
os.register_at_fork(after_in_child=lambda: atexit.unregister(_C.stop_all))


def _share_root_info(store: Store, size: int, timeout: timedelta) -> bytes:
    """Have the last rank to come open the meeting, so that the group's timeout bounds the wait.

    A store may outlive its groups, and their names come again, so arrivals are counted in rounds.
    """
    arrivals = f"tutti/{size}/arrivals"
    round_, place = divmod(store.add(arrivals, 1) - 1, size)
    key = f"tutti/{size}/root_info/{round_}"

    if place == size - 1:
        store.set(key, _C.make_root_info().hex())
    try:
        store.wait([key], timeout)
    except dist.DistStoreError as error:
        present = store.add(arrivals, -1) + 1 - round_ * size
        raise dist.DistBackendError(
            f"tutti: {present} of {size} ranks came to make the process group within "
            f"{timeout.total_seconds():g} s; see that all do, or give it a longer timeout"
        ) from error
    return bytes.fromhex(store.get(key).decode())


def create(group: _DistributedBackendOptions) -> Backend:
    """Return once all of the group's ranks have called this."""
    root_info = _share_root_info(group.store, group.group_size, group.timeout)
    name = f"torch_{group.group_id}"
    return _C.join(root_info, group.group_rank, group.group_size, name, group.timeout)
