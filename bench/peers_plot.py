"""Plots Tutti's speed over that of the best peer."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from peers_results import MEMORIES, Race, group, middle, name_size

RATIOS = [0.5, 1, 2, 4, 8]


def draw(axes: Axes, races: list[Race], memory: int) -> None:
    sizes = sorted({race.cell.size for race in races})
    for operator, line in group(races, lambda race: race.cell.operator).items():
        points = sorted((sizes.index(race.cell.size), race.speedup(memory)) for race in line)
        axes.plot(*zip(*points, strict=True), marker="o", markersize=4, label=operator)
    axes.axhline(1, color="black", linewidth=1)
    axes.set_title(f"{races[0].cell.ranks} ranks, {MEMORIES[memory]}", fontsize=10)
    axes.set_xticks(range(len(sizes)), [name_size(size) for size in sizes], fontsize=7)
    axes.set_yscale("log")
    axes.set_yticks(RATIOS, [f"{ratio}x" for ratio in RATIOS])
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)


def plot(races: list[Race], path: Path) -> None:
    columns = group(middle(races), lambda race: race.cell.ranks)
    figure = Figure(figsize=(1 + 3.2 * len(columns), 5.2), layout="constrained")
    grid = figure.subplots(len(MEMORIES), len(columns), sharey=True, squeeze=False)
    for memory, row in enumerate(grid):
        for axes, column in zip(row, columns.values(), strict=True):
            draw(axes, column, memory)
    figure.suptitle("Tutti's speed over that of the fastest MPI in each cell")
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tutti"}):
        figure.savefig(path, metadata={"Date": None})
