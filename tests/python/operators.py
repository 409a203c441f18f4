"""Every call of torch.distributed, against results that each rank works out alone. For torchrun."""

import functools
import os
from datetime import timedelta

import torch
import torch.distributed as dist
import tutti_torch  # noqa: F401
from ranks import raises, run, same
from torch.distributed import ReduceOp

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]


def data(seed: int, *shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Small whole numbers, so that every type holds their sums and products exactly."""
    return torch.randint(5, shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def strided(tensor: torch.Tensor) -> torch.Tensor:
    return torch.stack([tensor, tensor], dim=-1)[..., 0]


def reductions(rank: int, size: int) -> None:
    """all_reduce serves every type and operator"""
    ordinary = [
        (ReduceOp.SUM, torch.add),
        (ReduceOp.PRODUCT, torch.mul),
        (ReduceOp.MIN, torch.minimum),
        (ReduceOp.MAX, torch.maximum),
    ]
    bitwise = [
        (ReduceOp.BAND, torch.bitwise_and),
        (ReduceOp.BOR, torch.bitwise_or),
        (ReduceOp.BXOR, torch.bitwise_xor),
    ]
    cases = [(dtype, *pair) for dtype in FLOATS for pair in ordinary]
    cases += [(dtype, *pair) for dtype in [*INTEGERS, torch.bool] for pair in ordinary + bitwise]
    for dtype, op, fold in [*cases, (torch.complex64, *ordinary[0])]:
        for length in (0, 1, 70001):
            inputs = [data(r, length, dtype=dtype) for r in range(size)]
            tensor = inputs[rank].clone()
            dist.all_reduce(tensor, op)
            same(tensor, functools.reduce(fold, inputs))


def averages(rank: int, size: int) -> None:
    """AVG is right, even where the sum would overflow"""
    for dtype, scale in [*((dtype, 1) for dtype in FLOATS), (torch.half, 8192), (torch.int8, 30)]:
        inputs = torch.stack([data(r, 99, dtype=dtype) * scale for r in range(size)])
        tensor = inputs[rank].clone()
        dist.all_reduce(tensor, ReduceOp.AVG)
        torch.testing.assert_close(tensor, inputs.double().mean(0).to(dtype))


def rarities(rank: int, size: int) -> None:
    """PREMUL_SUM, fp8 and the coalesced calls work"""
    inputs = [data(r, 9) for r in range(size)]
    dist.all_reduce(tensor := inputs[rank].clone(), ReduceOp.PREMUL_SUM(0.5))
    same(tensor, sum(inputs) / 2)
    for dtype in (torch.float8_e4m3fn, torch.float8_e5m2):
        dist.all_reduce(tensor := inputs[rank].to(dtype))
        same(tensor.float(), sum(inputs).to(dtype).float())
    dist.all_reduce_coalesced(tensors := [inputs[rank] + 1, inputs[rank][:2] * 2])
    same(torch.cat(tensors), torch.cat([sum(inputs) + size, sum(inputs)[:2] * 2]))
    lists = [[torch.zeros(9), torch.zeros(2)] for _ in inputs]
    dist.all_gather_coalesced(lists, [inputs[rank], inputs[rank][:2]])
    for outputs, theirs in zip(lists, inputs, strict=True):
        same(torch.cat(outputs), torch.cat([theirs, theirs[:2]]))


def sparse(rank: int, size: int) -> None:
    """sparse tensors are summed"""
    inputs = [data(r, 9, 2) * (data(r + 9, 9, 1) > 2) for r in range(size)]
    tensor = inputs[rank].to_sparse(1)
    dist.all_reduce(tensor)
    same(tensor.to_dense(), sum(inputs))


def rooted(rank: int, size: int) -> None:
    """broadcast, reduce, gather and scatter take any root and layout"""
    inputs = [data(r, 5, 3) for r in range(size)]
    for root in range(size):
        for layout in (torch.clone, strided):
            dist.broadcast(tensor := layout(inputs[rank]), root)
            same(tensor, inputs[root])
            dist.reduce(tensor := layout(inputs[rank]), root)
            same(tensor, sum(inputs) if rank == root else inputs[rank])
            dist.scatter(tensor, [layout(x + 1) for x in inputs] if rank == root else None, root)
            same(tensor, inputs[rank] + 1)
            outputs = [layout(torch.zeros(5, 3)) for _ in inputs] if rank == root else None
            dist.gather(layout(inputs[rank]), outputs, root)
            if outputs:
                same(torch.stack(outputs), torch.stack(inputs))


def even_blocks(rank: int, size: int) -> None:
    """all_gather, reduce_scatter and all_to_all take single tensors of any layout"""
    inputs = [data(r, size * 4, 3) for r in range(size)]
    for layout in (torch.clone, strided):
        own = layout(inputs[rank])
        dist.all_gather_single(output := layout(torch.zeros(size * size * 4, 3)), own)
        same(output, torch.cat(inputs))
        dist.reduce_scatter_single(output := layout(torch.zeros(4, 3)), own)
        same(output, sum(inputs).chunk(size)[rank])
        dist.all_to_all_single(output := layout(torch.zeros(size * 4, 3)), own)
        same(output, torch.cat([x.chunk(size)[rank] for x in inputs]))
        dist.all_reduce(own)
        same(own, sum(inputs))


def uneven_blocks(rank: int, size: int) -> None:
    """they take lists and splits of uneven lengths, 0 among them"""
    ranks = range(size)
    dist.all_gather(outputs := [torch.zeros(r) for r in ranks], data(rank, rank))
    same(torch.cat(outputs), torch.cat([data(r, r) for r in ranks]))
    dist.reduce_scatter(output := torch.zeros(rank), [data(rank * 9 + r, r) for r in ranks])
    same(output, sum(data(r * 9 + rank, rank) for r in ranks))

    sent = [data(rank * 9 + r, 2 * rank + r) for r in ranks]
    wanted = [data(r * 9 + rank, 2 * r + rank) for r in ranks]
    dist.all_to_all(outputs := [torch.zeros_like(x) for x in wanted], sent)
    same(torch.cat(outputs), torch.cat(wanted))
    output = torch.zeros_like(torch.cat(wanted))
    dist.all_to_all_single(output, torch.cat(sent), [*map(len, wanted)], [*map(len, sent)])
    same(output, torch.cat(wanted))

    dist.all_gather_object(objects := [None] * size, "x" * rank)
    assert objects == ["x" * r for r in ranks]


def messages(rank: int, size: int) -> None:
    """send and recv pair by tag, and go round a ring"""
    after, before = (rank + 1) % size, (rank - 1) % size
    sends = [dist.isend(data(rank + tag, 300000), after, tag=tag) for tag in (10, 20)]
    for tag in (20, 10):
        dist.recv(tensor := strided(torch.zeros(300000)), before, tag=tag)
        same(tensor, data(before + tag, 300000))
    for work in sends:
        work.wait()

    tensor = torch.zeros(7)
    ring = [dist.P2POp(dist.irecv, tensor, before), dist.P2POp(dist.isend, data(rank, 7), after)]
    for work in dist.batch_isend_irecv(ring):
        work.wait()
    same(tensor, data(before, 7))


def asynchronous(rank: int, size: int) -> None:
    """work goes on unattended, and may be awaited in any order"""
    tensors = [data(rank + i, 1000) for i in range(40)]
    works = [dist.all_reduce(tensor, async_op=True) for tensor in tensors]
    doubled = works[-1].get_future().then(lambda done: done.value()[0] * 2).wait()
    same(doubled, 2 * sum(data(r + 39, 1000) for r in range(size)))
    for i in reversed(range(40)):
        works[i].wait()
        assert works[i].is_completed()
        same(tensors[i], sum(data(r + i, 1000) for r in range(size)))


def impatience(rank: int, size: int) -> None:
    """a wait that runs out leaves its call going"""
    if rank == 0:
        work = dist.irecv(tensor := torch.zeros(3), 1)
        with raises("wait again"):
            work.wait(timedelta(milliseconds=10))
    dist.barrier()
    if rank == 0:
        work.wait()
        same(tensor, data(1, 3))
    elif rank == 1:
        dist.send(data(1, 3), 0)


def groups(rank: int, size: int) -> None:
    """a group holds only its members"""
    group = dist.new_group([0, size - 1])
    if rank in (0, size - 1):
        dist.all_reduce(tensor := data(rank, 9), group=group)
        same(tensor, data(0, 9) + data(size - 1, 9))
        dist.destroy_process_group(group)


def leftovers(rank: int, size: int) -> None:
    """a group is destroyed although a message has found no receiver"""
    group = dist.new_group()
    work = dist.isend(torch.zeros(1 << 24), (rank + 1) % size, group)
    dist.barrier()
    dist.destroy_process_group(group)
    with raises("destroyed"):
        work.wait()


def forks(rank: int, size: int) -> None:
    """a forked child neither waits for its parent's work nor harms it"""
    group, tensor = dist.new_group(), data(rank, 9)
    if rank != 0:
        dist.barrier()
    work = dist.all_reduce(tensor, group=group, async_op=True)
    if rank == 0:
        if (child := os.fork()) == 0:
            status = 1
            try:
                with raises("before a fork"):
                    dist.barrier(group)
                dist.destroy_process_group(group)
                status = 0
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        dist.barrier()
    work.wait()
    same(tensor, sum(data(r, 9) for r in range(size)))


def refusals(rank: int, size: int) -> None:
    """bad arguments are refused, and the group lives on"""
    with raises("pass integers or bools"):
        dist.all_reduce(torch.ones(1), ReduceOp.BAND)
    with raises("resize one of them"):
        dist.all_gather_single(torch.ones(1), torch.ones(1))
    with raises("clone it"):
        dist.all_reduce(torch.ones(1).expand(4))
    with raises("add up to"):
        dist.all_to_all_single(torch.ones(size), torch.ones(size), [2] * size, [1] * size)
    dist.barrier()


def mismatch(rank: int, size: int) -> None:
    """ranks that disagree get Tutti's message, from a future too"""
    with raises("count"):
        dist.all_reduce(torch.ones(1 + rank), group=dist.new_group())
    with raises("count"):
        work = dist.all_reduce(torch.ones(1 + rank), group=dist.new_group(), async_op=True)
        work.get_future().wait()


def timeouts(rank: int, size: int) -> None:
    """a call that a rank never makes ends at the group's timeout"""
    dist.barrier()
    group = dist.new_group(timeout=timedelta(seconds=5))
    try:
        if rank == 0:
            with raises("timeout"):
                dist.all_reduce(torch.ones(1), group=group)
    finally:
        dist.barrier()


def absence(rank: int, size: int) -> None:
    """a rank that does not come to make a group is named"""
    # This comes last, as the ranks count their groups differently afterwards.
    if rank == 0:
        with raises("ranks [1] of 2"):
            dist.new_group([0, 1], timeout=timedelta(seconds=0.1))


run(
    *(reductions, averages, rarities, sparse, rooted, even_blocks, uneven_blocks, messages),
    *(asynchronous, impatience, groups, leftovers, forks, refusals, mismatch, timeouts, absence),
)
