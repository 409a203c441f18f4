"""Kills rank 1 of 3 amid training, and prints what the others raise, and how soon.

It starts the ranks itself, since torchrun would end the survivors.
"""

import multiprocessing
import os
import signal
import tempfile
import time

import torch
import torch.distributed as dist
import tutti_torch  # noqa: F401

context = multiprocessing.get_context("fork")
killed_at = context.Value("d", lock=False)


def train(rank: int, folder: str) -> None:
    dist.init_process_group("tutti", f"file://{folder}/store", rank=rank, world_size=3)
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(8, 8))
    try:
        for step in range(10):
            if (rank, step) == (1, 5):
                killed_at.value = time.monotonic()
                os.kill(os.getpid(), signal.SIGKILL)
            model(torch.ones(8)).sum().backward()
    except RuntimeError as error:
        delay = (time.monotonic() - killed_at.value) * 1000
        line = f"rank {rank} raised after {delay:.0f} ms: {str(error).splitlines()[0]}\n"
        os.write(1, line.encode())


with tempfile.TemporaryDirectory() as folder:
    ranks = [context.Process(target=train, args=(rank, folder)) for rank in range(3)]
    for process in ranks:
        process.start()
    for process in ranks:
        process.join()
    print("statuses:", *(process.exitcode for process in ranks))
