"""AnnData objects and .h5ad files."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError, some
from .layouts import check_gene_names
from .limits import check_limit
from .measurements import Measurements
from .text import read_cells


def is_anndata(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source).lower().endswith(".h5ad")
    return not isinstance(source, pd.DataFrame) and hasattr(source, "obs_names")


def read_anndata(source: Any, layer: str | None) -> Measurements:
    """The values of X or of a layer, with `obs` as the samples' labels."""
    on_disk = isinstance(source, str | os.PathLike)
    name = os.fspath(source) if on_disk else "the AnnData"
    data = _load(name) if on_disk else source
    check_limit(name, "samples", data.n_obs)
    check_limit(name, "cells", data.n_obs * data.n_vars)
    if (data.X is None) if layer is None else (layer not in data.layers):
        raise InputError(
            f"{name} has no values in {layer or 'X'}. Name one of its layers "
            f"({some(data.layers) or 'it has none'}) with --value-column."
        )
    table = (data.to_memory() if data.isbacked else data).to_df(layer)
    values = table.to_numpy(dtype=float, copy=True)
    header = replace(read_cells(table.iloc[:0].reset_index(drop=True)), source=name)
    if np.isinf(values).any():
        gene = table.columns[np.isinf(values).any(axis=0).argmax()]
        raise InputError(f"{name}: the gene {gene} has an infinite value. Set it to NaN.")
    return Measurements(
        source=name,
        layout="AnnData",
        genes=check_gene_names(header, range(header.width)),
        values=values,
        names=[str(sample) for sample in data.obs_names],
        labels=replace(read_cells(data.obs), source=name),
    )


def _load(name: str) -> Any:
    try:
        import anndata
        import h5py
    except ImportError as error:
        from .extras import how_to_install  # its own imports would slow every start

        raise InputError(f"Reading {name} needs anndata. {how_to_install('anndata')}") from error
    try:
        sizes: list[int] = []
        with h5py.File(name, "r") as file:
            file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
        check_limit(name, "bytes", sum(sizes))
        return anndata.read_h5ad(name)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # anndata has no one type for a file that it cannot read
        raise InputError(f"{name} is not a readable .h5ad file ({error}).") from error
