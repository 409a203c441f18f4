"""Times dist.all_reduce with Tutti and with gloo, in turns.

Run it as: torchrun --standalone --nproc-per-node 2 bench/gloo.py
"""

import statistics
import time

import torch
import torch.distributed as dist
import tutti_torch  # noqa: F401

SIZES = [8 << shift for shift in range(22)]
ROUNDS = 5


def time_calls(tensor: torch.Tensor, group: dist.ProcessGroup) -> list[float]:
    """Return what each call took on its slowest rank, in microseconds."""
    times = []
    for _ in range(42 if tensor.nbytes < 1 << 20 else 10):
        tensor.fill_(dist.get_rank() + 1)
        start = time.perf_counter()
        dist.all_reduce(tensor, group=group)
        times.append((time.perf_counter() - start) * 1e6)
    if not tensor.eq(sum(range(dist.get_world_size() + 1))).all():
        raise SystemExit(f"{dist.get_backend(group)} has summed {tensor.nbytes} bytes wrongly")

    slowest = torch.tensor(times[2:])  # The first calls warm up.
    dist.all_reduce(slowest, dist.ReduceOp.MAX)
    return slowest.tolist()


def report(line: str) -> None:
    if dist.get_rank() == 0:
        print(line, flush=True)


def main() -> None:
    dist.init_process_group("tutti")
    gloo, tutti = dist.new_group(backend="gloo"), dist.new_group(backend="tutti")
    ratios = []

    report("    bytes    gloo us   tutti us   ratio  (of the median calls)")
    for size in SIZES:
        tensor = torch.empty(size // 4)
        theirs, ours = [], []
        for _ in range(ROUNDS):
            theirs += time_calls(tensor, gloo)
            ours += time_calls(tensor, tutti)
        their_median, our_median = statistics.median(theirs), statistics.median(ours)
        ratios.append(their_median / our_median)
        report(f"{size:9} {their_median:10.1f} {our_median:10.1f} {ratios[-1]:7.1f}")
    report(f"geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")
    dist.destroy_process_group()


main()
