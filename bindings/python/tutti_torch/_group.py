"""Loads the extension, and makes the backend of one process group."""

import atexit
import os
from pathlib import Path

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import Backend, PrefixStore, _DistributedBackendOptions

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


class _Meeting:
    """Hands out rank 0's root info once all ranks are there, so the group's timeout bounds that.

    A store outlives its groups, and even their processes when torchrun restarts them. So rank 0
    starts a new round, which nothing left behind can belong to, and the others move on to it.
    """

    def __init__(self, group: _DistributedBackendOptions) -> None:
        self.store = PrefixStore("tutti", group.store)
        self.rank, self.size, self.timeout = group.group_rank, group.group_size, group.timeout

    def lead(self) -> bytes:
        round_ = self.store.add("round", 1)
        self.store.set(f"{round_ - 1}/outcome", "")
        self._attend(round_, [f"{round_}/{rank}" for rank in range(self.size)])

        root_info = _C.make_root_info()
        self.store.add("round", 1)  # Those who come for the next group must not find this outcome.
        self.store.set(f"{round_}/outcome", root_info.hex())
        return root_info

    def follow(self) -> bytes:
        while True:
            round_ = self.store.add("round", 0)
            self._attend(round_, [f"{round_}/outcome"])
            if outcome := self.store.get(f"{round_}/outcome"):
                return bytes.fromhex(outcome.decode())

    def _attend(self, round_: int, awaited: list[str]) -> None:
        self.store.set(f"{round_}/{self.rank}", "here")
        try:
            self.store.wait(awaited, self.timeout)
        except RuntimeError as error:  # Not every kind of store raises a DistStoreError.
            absent = [
                rank for rank in range(self.size) if not self.store.check([f"{round_}/{rank}"])
            ]
            raise dist.DistBackendError(
                f"tutti: ranks {absent} of {self.size} did not come to make the process group "
                f"within {self.timeout.total_seconds():g} s; see that all do, or give it a longer "
                "timeout"
            ) from error


def create(group: _DistributedBackendOptions) -> Backend:
    """Return once all of the group's ranks have called this."""
    meeting = _Meeting(group)
    root_info = meeting.lead() if group.group_rank == 0 else meeting.follow()
    name = f"torch_{group.group_id}"
    return _C.join(root_info, group.group_rank, group.group_size, name, group.timeout)
