"""Trains one model with Tutti and with gloo, and compares the losses. For torchrun."""

from collections.abc import Callable

import torch
import torch.distributed as dist
from ranks import run
from torch import nn
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import fully_shard

Wrap = Callable[[nn.Sequential, dist.ProcessGroup], nn.Module]


def losses(wrap: Wrap, backend: str) -> torch.Tensor:
    torch.manual_seed(0)
    layers = nn.Sequential(nn.Linear(16, 67), nn.Tanh(), nn.Linear(67, 4))
    model = wrap(layers, dist.new_group(backend=backend))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    history = []

    torch.manual_seed(1 + dist.get_rank())
    for _ in range(20):
        batch = torch.randn(32, 16)
        loss = nn.functional.mse_loss(model(batch), batch[:, :4].sin())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        history.append(loss.item())
    return torch.tensor(history)


def compare(wrap: Wrap) -> None:
    ours, theirs = losses(wrap, "tutti"), losses(wrap, "gloo")
    torch.testing.assert_close(ours, theirs, rtol=1e-5, atol=0)
    assert ours[-1] < ours[0] / 2, f"the model has not learnt: {ours}"


def replicate(layers: nn.Sequential, group: dist.ProcessGroup) -> nn.Module:
    return nn.parallel.DistributedDataParallel(layers, process_group=group, bucket_cap_mb=0.001)


def shard(layers: nn.Sequential, group: dist.ProcessGroup) -> nn.Module:
    mesh = DeviceMesh.from_group(group, "cpu")
    for module in (layers[0], layers[2], layers):
        fully_shard(module, mesh=mesh)
    return layers


def ddp(rank: int, size: int) -> None:
    """DDP has the losses that it has with gloo"""
    compare(replicate)


def fsdp2(rank: int, size: int) -> None:
    """FSDP2 has the losses that it has with gloo"""
    compare(shard)


# Nothing here imports tutti_torch: PyTorch must find it by its entry point.
run(ddp, fsdp2)
