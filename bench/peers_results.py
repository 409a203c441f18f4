"""What the races found, and the tables made of it."""

import statistics
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")
MEMORIES = ("malloc", "aclrtMalloc")


class Cell(NamedTuple):
    ranks: int
    operator: str
    size: int


class Race(NamedTuple):
    """One peer and Tutti, taking turns in one job. Times are in microseconds."""

    cell: Cell
    peer: str
    peer_time: float
    times: tuple[float, ...]  # Tutti's, for each of MEMORIES

    def speedup(self, memory: int) -> float:
        return self.peer_time / self.times[memory]

    def lead(self) -> float:
        """Jobs meet different machines, so peers are ranked by how far each is behind Tutti."""
        return self.peer_time / statistics.geometric_mean(self.times)


def group(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def leads(races: Iterable[Race]) -> dict[str, float]:
    """Tutti's mean lead over each peer."""
    peers = group(races, lambda race: race.peer)
    return {peer: statistics.geometric_mean(map(Race.lead, each)) for peer, each in peers.items()}


def middle(races: Iterable[Race]) -> list[Race]:
    """Of each cell's races, the middle one."""
    cells = group(races, lambda race: race.cell)
    return [sorted(each, key=Race.lead)[(len(each) - 1) // 2] for each in cells.values()]


def name_size(size: int) -> str:
    for unit, factor in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size % factor == 0:
            return f"{size // factor} {unit}"
    return f"{size:,} B"


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def describe(race: Race) -> str:
    ratios = " / ".join(f"{race.speedup(memory):.2f}" for memory in range(len(MEMORIES)))
    time = f"{race.peer_time:,.0f}" if race.peer_time >= 100 else f"{race.peer_time:.3g}"
    return f"{ratios} ({race.peer}, {time})"


def cell_table(races: list[Race]) -> str:
    """For races with the same ranks."""
    found = {(race.cell.operator, race.cell.size): describe(race) for race in middle(races)}
    operators = list(dict.fromkeys(operator for operator, _ in found))
    rows = [
        [name_size(size), *(found.get((operator, size), "") for operator in operators)]
        for size in sorted({size for _, size in found})
    ]
    return table(["Size", *operators], rows)


def score(races: list[Race], memory: int) -> list[str]:
    speedups = [race.speedup(memory) for race in races]
    worst = races[speedups.index(min(speedups))].cell
    return [
        f"{statistics.geometric_mean(speedups):.2f}",
        f"{min(speedups):.2f} ({worst.operator}, {name_size(worst.size)})",
    ]


def score_table(runs: list[list[Race]]) -> str:
    rows = [
        [str(ranks), str(number), str(len(each)), *score(each, 0), *score(each, 1)]
        for number, run in enumerate(runs, 1)
        for ranks, each in group(run, lambda race: race.cell.ranks).items()
    ]
    rows.sort(key=lambda row: int(row[0]))
    return table(["Ranks", "Run", "Cells", "malloc", "Worst", "aclrtMalloc", "Worst"], rows)
