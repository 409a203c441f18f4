"""Tutti as a backend of torch.distributed, for tensors on the CPU.

import torch.distributed as dist
import tutti_torch

dist.init_process_group("tutti")
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch._C._distributed_c10d import Backend, _DistributedBackendOptions

__all__ = ["register"]


def register() -> None:
    """Make "tutti" the name of a backend. Importing this package calls it, and so does PyTorch."""
    # Not at the top: importing PyTorch leads back here, and this function must exist by then.
    import torch.distributed as dist

    if dist.is_available():
        dist.Backend.register_backend("tutti", _create, extended_api=True, devices=["cpu"])


def _create(group: _DistributedBackendOptions, _options: object) -> Backend:
    # Not sooner: an extension that does not load must not break every `import torch`.
    from tutti_torch._group import create

    return create(group)


register()
