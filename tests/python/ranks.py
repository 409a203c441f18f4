"""What the test programs share: results in the Test Anything Protocol, agreed among the ranks."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist


def same(got: torch.Tensor, want: torch.Tensor) -> None:
    torch.testing.assert_close(got, want, rtol=0, atol=0)


@contextmanager
def raises(part: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        assert part in str(error), f"{error} lacks: {part}"
    else:
        raise AssertionError(f"nothing was raised; wanted: {part}")


def run(*checks: Callable[[int, int], None]) -> None:
    """Run each on all ranks. Its docstring is the promise, and gloo collects the verdicts."""
    dist.init_process_group("tutti")
    jury = dist.new_group(backend="gloo")
    rank, size = dist.get_rank(), dist.get_world_size()

    for number, check in enumerate(checks, 1):
        failures = torch.zeros(1)
        try:
            check(rank, size)
        except Exception:
            traceback.print_exc()
            failures += 1
        dist.all_reduce(failures, group=jury)
        if rank == 0:
            verdict = "not ok" if failures else "ok"
            print(f"{verdict} {number} - {size} ranks: {check.__doc__}", flush=True)
    dist.destroy_process_group()
