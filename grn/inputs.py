"""From the user's files to a TimeCourse."""

from typing import Any

import numpy as np

from grn.data_loaders.text import read_cells
from grn.reading import Reading
from grn.timecourse import TimeCourse


def read_expression(data: Any, **options: Any) -> TimeCourse:
    """Read a table with genes in columns."""
    reading = Reading(**options)
    if isinstance(data, TimeCourse):
        return data
    grid = read_cells(data[0] if isinstance(data, list | tuple) else data)
    time, named = grid.find(("time", "timepoints")), grid.find(("series",))
    times = grid.numbers([time])[:, 0]
    labels = np.cumsum(np.diff(times, prepend=0) < 0) if named is None else grid.column(named)
    names, series = np.unique(labels, return_inverse=True)
    columns = sorted(set(range(grid.width)) - {time, named}, key=grid.header.__getitem__)
    order = np.lexsort((times, series))
    values = grid.numbers(columns, "gene")[order]
    steady = np.nanmedian(np.nanstd(values, axis=0)) < 0.15 * np.nanmedian(values)
    return TimeCourse(
        genes=tuple(grid.header[column] for column in columns),
        values=values,
        series=series[order],
        times=times[order],
        perturbed=np.full(len(order), -1),
        scale=reading.scale or ("log" if steady or np.nanmin(values) < 0 else "linear"),
        series_names=tuple(map(str, names)),
        sample_names=tuple(map(str, order + 1)),
        layout="genes in columns",
    )
