"""Kills rank 1 of 3 amid training, and prints what the others raise, and how soon.

It starts the ranks itself, since torchrun would end the survivors. Their store holds the remains of
a false start, as after one of torchrun's restarts.
"""

import fcntl
import multiprocessing
import os
import signal
import tempfile
import time
from pathlib import Path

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


def kill_while_it_waits(rank: int, folder: str) -> None:
    store = Path(folder, "store")
    store.touch()
    entries = store.read_bytes().count(b"tutti")
    process = context.Process(target=train, args=(rank, folder))
    process.start()
    while process.is_alive() and store.read_bytes().count(b"tutti") == entries:
        time.sleep(0.01)
    with store.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # so that no entry is left half written
        process.kill()
        process.join()


with tempfile.TemporaryDirectory() as folder:
    kill_while_it_waits(0, folder)
    kill_while_it_waits(2, folder)
    ranks = [context.Process(target=train, args=(rank, folder)) for rank in range(3)]
    for process in ranks:
        process.start()
    for process in ranks:
        process.join()
    print("statuses:", *(process.exitcode for process in ranks))
