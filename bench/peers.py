"""Races Tutti against the best MPI in each cell. Prints tables, and writes plots.

A scan meets every peer in every cell, and those that came close to the best once more. The best are
kept in the build folder, in peers/best-near.json or best-far.json; delete that to scan again. Then
each run meets the best afresh. A cell shows the middle run: the peer's time over Tutti's on malloc
and on aclrtMalloc memory, then the peer and its microseconds.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

from peers_plot import plot
from peers_results import Cell, Race, cell_table, group, leads, score_table
from peers_settings import PEERS, Peer

KIB, MIB = 1 << 10, 1 << 20
OPERATORS = ["AllReduce", "AllGather", "ReduceScatter", "Broadcast", "AlltoAll"]
SIZES = [8, 32 * KIB, MIB, 16 * MIB]
SIZES_OF_TWO = [8, KIB, 32 * KIB, MIB, 16 * MIB, 128 * MIB]
CLOSE = 1.25
ATTEMPTS = 8
SETTINGS = ("HCCL_", "TUTTI_", "OMPI_", "UCX_", "UCC_", "MPIR_", "I_MPI_")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/peers.sh", description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, help=argparse.SUPPRESS)
    add("-n", "--ranks", type=int, nargs="+", default=[2, 4, 8])
    add("--op", choices=OPERATORS, nargs="+", default=OPERATORS)
    add("--most", type=int, default=128, metavar="MIB", help="leave out larger sizes")
    add("--runs", type=int, default=3)
    add("--odd", action="store_true", help="use 7/9 of each size, and 20 bytes")
    add("--step", action="store_true", help="also time writing the input and reading the output")
    add("--time", default="60", metavar="MS", help="for each cell and peer (60)")
    add("--near", default="80", metavar="NS", help="the most for a flag between near cores (80)")
    add("--cores", choices=["near", "far"], default="near", help="the placement to race in")
    add("--patience", default="200", metavar="MS", help="to wait for it in each cell (200)")
    return parser.parse_args()


def sizes_for(ranks: int, options: argparse.Namespace) -> list[int]:
    return [size for size in (SIZES_OF_TWO if ranks == 2 else SIZES) if size <= options.most * MIB]


def parse_size(text: str) -> int:
    factor = {"K": KIB, "M": MIB}.get(text[-1])
    return int(text[:-1]) * factor if factor else int(text)


def run_job(peer: Peer, cells: list[Cell], options: argparse.Namespace) -> list[Race]:
    """The cells differ only in size. Those whose cores were never placed as asked have no race."""
    ranks, operator, _ = cells[0]
    by_size = {cell.size * 7 // 9 + 20 if options.odd else cell.size: cell for cell in cells}
    command = peer.command(options.build, ranks)
    command += ["--op", operator, "--time", options.time, "--near", options.near]
    command += ["--await", options.cores, "--patience", options.patience]
    command += ["--step"] * options.step + [str(size) for size in by_size]
    defaults = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}
    job = subprocess.run(command, env=defaults, capture_output=True, text=True, check=False)
    if job.returncode:
        sys.exit(f"{job.stderr}peers: this failed: {' '.join(command)}")

    races = []
    for row in (line.split() for line in job.stdout.splitlines() if line.startswith(operator)):
        _, size, cores, _, peers, malloc, _, acl, *_ = row
        if cores == options.cores:
            cell = by_size[parse_size(size)]
            races.append(Race(cell, peer.name, float(peers), (float(malloc), float(acl))))
    return races


def race_rivals(rivals: dict[Cell, list[Peer]], options: argparse.Namespace) -> list[Race]:
    """A placement can last for minutes, so what it spoils is tried again after all the rest."""
    rows = group(rivals, lambda cell: (cell.ranks, cell.operator)).values()
    races: list[Race] = []
    for _, row, peer in itertools.product(range(ATTEMPTS), rows, PEERS):
        done = {race.cell for race in races if race.peer == peer.name}
        missing = [cell for cell in row if peer in rivals[cell] and cell not in done]
        races += run_job(peer, missing, options) if missing else []
    return races


def keep_close(
    rivals: dict[Cell, list[Peer]], races: list[Race], margin: float
) -> dict[Cell, list[Peer]]:
    """A cell that one of its rivals has missed is dropped, as that one might be the best."""
    kept = {}
    for cell, peers in rivals.items():
        found = leads(race for race in races if race.cell == cell)
        if all(peer.name in found for peer in peers):
            best = min(found[peer.name] for peer in peers)
            kept[cell] = [peer for peer in peers if found[peer.name] <= margin * best]
    return kept


def scan_for_best(cells: list[Cell], options: argparse.Namespace) -> dict[Cell, list[Peer]]:
    peers = [peer for peer in PEERS if peer.home(options.build).exists()]
    everyone = dict.fromkeys(cells, peers)
    scan = race_rivals(everyone, options)
    close = keep_close(everyone, scan, CLOSE)
    scan += race_rivals({cell: each for cell, each in close.items() if len(each) > 1}, options)
    return {cell: each[:1] for cell, each in keep_close(close, scan, 1).items()}


def find_best(cells: list[Cell], options: argparse.Namespace) -> dict[Cell, list[Peer]]:
    path = options.build / "peers" / f"best-{options.cores}.json"
    stored = json.loads(path.read_text()) if path.exists() else []
    best = {Cell(*cell): [peer] for cell, name in stored for peer in PEERS if peer.name == name}
    plain = argparse.Namespace(**vars(options) | {"odd": False, "step": False})
    best |= scan_for_best([cell for cell in cells if cell not in best], plain)
    path.write_text(json.dumps([[cell, peers[0].name] for cell, peers in best.items()]))
    return {cell: best[cell] for cell in cells if cell in best}


def main() -> None:
    options = parse_options()
    cells = [
        Cell(ranks, operator, size)
        for ranks in options.ranks
        for operator in options.op
        for size in sizes_for(ranks, options)
    ]
    print("Looking for the best peer of each cell", file=sys.stderr)
    best = find_best(cells, options)
    runs = []
    for run in range(1, options.runs + 1):
        print(f"Run {run}", file=sys.stderr)
        runs.append(sorted(race_rivals(best, options), key=lambda race: cells.index(race.cell)))

    races = [race for run in runs for race in run]
    if not races:
        sys.exit(f"peers: the cores were never {options.cores}; change --cores or --near")
    for ranks, each in group(races, lambda race: race.cell.ranks).items():
        print(f"{ranks} ranks, {options.cores} cores\n\n{cell_table(each)}")
    print(f"Geometric means\n\n{score_table(runs)}")
    mode = options.cores + "-step" * options.step + "-odd" * options.odd
    path = options.build / "peers" / f"{mode}.svg"
    plot(races, path)
    raced = {race.cell for race in races}
    print(f"{len(raced)} of {len(cells)} cells had {options.cores} cores. The plot is {path}")


if __name__ == "__main__":
    main()
