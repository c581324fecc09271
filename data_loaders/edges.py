"""Edge lists, matrices of edges and gold standards."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError, some
from .grid import Grid, as_text, is_missing, is_number, plain
from .text import Source, read_cells

REGULATOR = (
    *("regulator", "tf", "regulatorygene", "transcriptionfactor", "regulatorgene", "regulators"),
    *("tfs", "gene1", "from", "source", "sourcegene", "node1", "parent"),
)
TARGET = ("target", "targetgene", "targets", "gene2", "to", "node2", "child", "gene")
SCORE = (
    *("score", "importance", "weight", "edgeweight", "probability", "prob", "postprob"),
    *("confidence", "value"),
)
_PRESENT = ("present", "edge", "label", "gold", "truth", "true", "class", "exists", "isedge")
_SIGN = ("sign", "type", "mor", "effect", "mode", "regulation", "interaction", "function")
_NO_WEIGHT = re.compile(r"pmid|pubmed|ref|year|^id$|n(um)?(sources|resources)|effort")
_LOWEST_FIRST = ("rank", "pvalue", "pval", "padj", "qvalue", "fdr")
SIGNS = {
    **dict.fromkeys(("+", "activation", "activates", "activator", "positive", "up"), 1),
    **dict.fromkeys(("-", "\u2212", "repression", "represses", "repressor", "negative"), -1),
    **dict.fromkeys(("inhibition", "inhibits", "down"), -1),
    **dict.fromkeys(("+-", "-+", "+/-", "-/+", "?", "unknown", "dual", "regulates"), 0),
}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_TEXT_COLUMNS = ("group", "evidence", "members", "regulator_symbol", "target_symbol")
_FLAG_COLUMNS = ("selected", "direction_known")
_GOLD_COLUMNS = ["regulator", "target", "present", "sign"]


def read_edges(source: Source) -> pd.DataFrame:
    """Regulator, target, score and any further named columns, in the file's order.

    A list without scores is taken to be ranked, best first.
    """
    grid, pairs, others = _edge_list(read_cells(source))
    scored = grid.find(SCORE)
    if scored is None:
        numeric = [index for index in others if grid.holds_numbers(index)]
        scored = numeric[0] if numeric else None
        if scored is not None and grid.headings[scored] in _LOWEST_FIRST:
            raise InputError(
                f"{grid.source}: in {grid.header[scored]!r} the best edges have the lowest values. "
                "Add a column named score in which they have the highest."
            )
    if scored is None:
        pairs["score"] = np.arange(len(pairs), 0, -1, dtype=float)
    else:
        pairs["score"] = _complete(grid, scored)
    for index in others:
        if index != scored and grid.header[index]:
            name = grid.header[index]
            name = name.lower() if name.lower() in (*_FLAG_COLUMNS, "effect", "q_value") else name
            if name in pairs:
                raise InputError(f"{grid.source} has two columns headed {name}. Rename one.")
            pairs[name] = _further_column(grid, index, name)
    return pairs


def read_gold(source: Source, regulators: Collection[str] | None = None) -> pd.DataFrame:
    """Regulator, target, present and sign, from an edge list or a matrix."""
    if isinstance(source, pd.DataFrame) and _is_read_gold(source):
        return source
    grid = read_cells(source)
    pairs = weighted_pairs(grid, (*_PRESENT, *SCORE), regulators, keep_zeros=True)
    weights = pairs.weight
    if not weights.isin((0, 1)).all():
        odd = pairs[~weights.isin((0, 1))].iloc[0]
        raise InputError(
            f"{the_edge(grid, odd)} is marked "
            f"{odd.weight:g}, but a gold standard has 1, 0, -1, + or -. "
            "Is this a list of predictions?"
        )
    return pairs.assign(present=weights == 1)[_GOLD_COLUMNS]


def _is_read_gold(table: pd.DataFrame) -> bool:
    """Whether `read_gold` would change nothing, as in a table that it returned."""
    return bool(
        list(table) == _GOLD_COLUMNS
        and len(table)
        and table.present.dtype == bool
        and table.sign.dtype == int
        and table.sign.between(-1, 1).all()
        and all(name and name == as_text(name) for name in {*table.regulator, *table.target})
    )


def the_edge(grid: Grid, edge: pd.Series) -> str:
    return f"{grid.source}, {grid.row_word} {edge.line}: the edge {edge.regulator} -> {edge.target}"


def _edge_list(grid: Grid) -> tuple[Grid, pd.DataFrame, list[int]]:
    """The grid with a header, its pairs of names, and its other columns."""
    if grid.width < 2:
        raise InputError(f"{grid.source} has one column; an edge needs a regulator and a target.")
    if grid.width > 2 and grid.header == list(map(str, range(grid.width))):
        grid = grid.renamed([""] * grid.width)  # pandas' numbers for columns with no heading
    elif not _has_header(grid):
        grid = grid.with_header([""] * grid.width)
        if grid.width == 3 and _is_sif(grid):
            grid = grid.columns([0, 2, 1])
    ends = [grid.find(REGULATOR), grid.find(TARGET)]
    numbered = grid.width > 2 and not grid.header[0] and any(grid.header)
    free = [index for index in range(int(numbered), grid.width) if index not in ends]
    regulator, target = (free.pop(0) if end is None else end for end in ends)
    for index, role in ((regulator, "regulator"), (target, "target")):
        if grid.headings[index] in SCORE:
            raise InputError(f"{grid.source} has no column headed {role}. Add or rename one.")
    pairs = {
        "regulator": pd.Series(grid.names(regulator, "regulator"), dtype=str),
        "target": pd.Series(grid.names(target, "target"), dtype=str),
    }
    return grid, pd.DataFrame(pairs), free


def _has_header(grid: Grid) -> bool:
    if grid.lines[0, 0] == 0:  # a DataFrame
        return True
    if any(is_number(cell) or cell in ("+", "-") for cell in grid.header[2:]):
        return False
    top = grid.rows(slice(1000))
    genes = {*top.column(0), *top.column(1)}
    if None not in (grid.find(REGULATOR), grid.find(TARGET)):
        # Gene1 and Gene2 are BEELINE's headings, but could be genes: then they come up again.
        return not any(name in genes and name[-1:].isdigit() for name in grid.header[:2])
    named = [index for index in range(2, grid.width) if not is_missing(grid.header[index])]
    marked = any(top.height > 1 and _holds_marks(top, index) for index in named)
    words = any(cell.lower() in (*SIGNS, *_TRUTHS) for cell in grid.header[2:])
    return marked and not words and genes.isdisjoint(grid.header[:2])


def _is_sif(grid: Grid) -> bool:
    """Cytoscape's SIF has the kind of edge between the two names."""
    return {cell.lower() for cell in grid.column(1)} <= {*SIGNS, "pd", "pp"}


def _complete(grid: Grid, index: int) -> NDArray[np.float64]:
    values = grid.numbers([index])[:, 0]
    if np.isnan(values).any():
        where = grid.where(int(np.isnan(values).argmax()) + 1, index)
        raise InputError(f"{where}: the edge has no value. Fill it in, or delete the row.")
    return values


def _further_column(grid: Grid, index: int, name: str) -> Any:
    if name not in (*_TEXT_COLUMNS, *_FLAG_COLUMNS) and grid.holds_numbers(index):
        return grid.numbers([index])[:, 0]
    cells = grid.column(index)
    if name not in _FLAG_COLUMNS:
        return pd.Series(cells, dtype=str)
    truths = {**_TRUTHS, "1": True, "0": False}
    flags = list(map({cell: truths.get(cell.lower()) for cell in set(cells)}.get, cells))
    if None in flags:
        row = flags.index(None)
        raise InputError(f"{grid.where(row + 1)}: {name} is {cells[row]!r}; write true or false.")
    return np.array(flags, bool)


def weighted_pairs(
    grid: Grid, headings: tuple[str, ...], regulators: Collection[str] | None, keep_zeros: bool
) -> pd.DataFrame:
    """Regulator, target, weight (never negative), sign and line."""
    if _is_matrix(grid):
        pairs = _matrix_pairs(grid, regulators, keep_zeros)
        signs = np.zeros(len(pairs))
    else:
        grid, pairs, others = _edge_list(grid)
        weights, signs = np.ones(len(pairs)), np.zeros(len(pairs))
        signed, weighted = grid.find(_SIGN), grid.find((*headings, *_PRESENT))
        if signed is None:
            worded = (index for index in others if index != weighted and _holds_signs(grid, index))
            signed = next(worded, None)
        if weighted is None:
            weighted = _unnamed_weights(
                grid, [index for index in others if index != signed], signed
            )
        if weighted is not None:
            weights, signs = _marks(grid, weighted)
        if signed is not None and (grid.headings[signed] == "mor" or _holds_marks(grid, signed)):
            values, words = _marks(grid, signed)
            signs = np.where(words != 0, words, np.sign(values) * _is_numeric(grid, signed))
            if weighted is None and grid.headings[signed] not in ("sign", "mor", "effect"):
                weights, signs = values, words
        pairs = pairs.assign(weight=weights, line=grid.lines[1:, 0])
    if pairs.empty:
        raise InputError(f"{grid.source} lists no edges.")
    if (pairs.weight < 0).any():  # without a negative value, 1 means present and not activating
        signs = np.where(signs != 0, signs, np.sign(pairs.weight))
    return pairs.assign(weight=pairs.weight.abs(), sign=signs.astype(int))


def _unnamed_weights(grid: Grid, others: list[int], signed: int | None) -> int | None:
    """A column of weights under no usual heading. Numbers such as PubMed's are none."""
    for index in others:
        if _NO_WEIGHT.search(grid.headings[index]) or not _holds_marks(grid, index):
            continue
        if grid.headings[index] in _LOWEST_FIRST:
            raise InputError(
                f"{grid.source}: in {grid.header[index]!r} the best edges have the lowest values. "
                "Keep only the edges that pass, without that column."
            )
        large = any(1 < grid.number(cell) < np.inf for cell in grid.column(index)[:200])
        if not large or (signed is None and index == others[0]):
            return index
    return None


def _holds_signs(grid: Grid, index: int) -> bool:
    cells = [cell.lower() for cell in grid.column(index)[:200] if cell]
    return 2 * sum(cell in SIGNS for cell in cells) > len(cells)


def _is_numeric(grid: Grid, index: int) -> NDArray[np.bool_]:
    return np.array([is_number(cell) for cell in grid.column(index)], dtype=bool)


def _holds_marks(grid: Grid, index: int) -> bool:
    """Whether a column says how sure or of what sign each edge is, and is not a remark."""
    cells = [cell.lower() for cell in grid.column(index)[:200] if cell]
    return 2 * sum(is_number(c) or c in SIGNS or c in _TRUTHS for c in cells) > len(cells)


def _marks(grid: Grid, index: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A column of numbers, signs or truth values, as weights and the signs that words give."""
    cells = [cell.lower() for cell in grid.column(index)]
    words = {**dict.fromkeys(SIGNS, "1"), **{k: str(int(v)) for k, v in _TRUTHS.items()}}
    if grid.headings[index] in _SIGN or _holds_signs(grid, index):
        words |= {"": "1", "na": "1"}
    numeric = np.array(
        [grid.header[index], *(words.get(cell, cell) for cell in cells)], grid.cells.dtype
    )
    weights = _complete(replace(grid.columns([index]), cells=numeric[:, None]), 0)
    return weights, np.array([SIGNS.get(cell, 0) for cell in cells], dtype=float)


def _is_matrix(grid: Grid) -> bool:
    """A matrix has names down its first column, and only numbers beside them."""
    if (
        grid.width < 2
        or grid.height < 2
        or None not in (grid.find(REGULATOR), grid.find(TARGET[:5]))
    ):
        return False
    if not all(grid.holds_numbers(index) for index in range(1, min(grid.width, 5))):
        return False
    # Numbered genes in an edge list look much the same, but lists are narrow.
    return grid.width > 4 or not grid.holds_numbers(0)


def _matrix_pairs(grid: Grid, regulators: Collection[str] | None, keep_zeros: bool) -> pd.DataFrame:
    rows, columns = np.array(grid.names(0, "gene"), object), np.array(grid.header[1:], object)
    values = grid.numbers(range(1, grid.width), "gene")
    row, column = np.nonzero(~np.isnan(values) & ((values != 0) | keep_zeros))
    ends = [rows[row], columns[column]]
    if not _rows_regulate(grid, list(rows), list(columns), values, regulators):
        ends.reverse()
    return pd.DataFrame(
        {"regulator": ends[0], "target": ends[1], "weight": values[row, column]}
    ).assign(line=grid.lines[row + 1, 0])


def _rows_regulate(
    grid: Grid,
    rows: list[str],
    columns: list[str],
    values: NDArray[np.float64],
    regulators: Collection[str] | None,
) -> bool:
    """Which way a matrix runs: by its corner, the known regulators, or its shorter side."""
    corner = plain(grid.header[0].replace("\\", "/").split("/")[0])
    if corner in REGULATOR or corner in TARGET[:3]:
        return corner in REGULATOR
    if regulators is not None:
        known = set(regulators)
        strength = np.abs(np.nan_to_num(values))
        by_row = strength[[name in known for name in rows]].sum()
        by_column = strength[:, [name in known for name in columns]].sum()
        if not np.isclose(by_row, by_column):
            return bool(by_row > by_column)
    if len(rows) != len(columns):
        return len(rows) < len(columns)
    if rows == columns and np.array_equal(values, values.T, equal_nan=True):
        return True
    raise InputError(
        f"{grid.source} is a square matrix ({some(rows, 3)}) that does not say which way it runs. "
        "Write 'regulator' in its top left cell if rows regulate columns, or 'target' if columns "
        "regulate rows; in a DataFrame, give the index that name."
    )
