"""A grid of cells that remembers where each came from, and reads them as names or numbers."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .spreadsheet import unprotect

TEXT = np.dtypes.StringDType()
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nd", "-", "."})
_GROUPING = "[ '\u2019\u00a0\u202f]"
# A number under each decimal mark, perhaps with its thousands grouped.
NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?((\d+|[1-9]\d?\d?(([{other}]|{_GROUPING})\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_TO_PYTHON = {
    mark: str.maketrans(f"{mark}\u2212", ".-", other + _GROUPING[1:-1])
    for mark, other in (".,", ",.")
}
_LARGEST = 1e100  # its square, summed over the samples, is still finite
_TILE = 256


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in NUMBER.values())


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def plain(heading: str) -> str:
    """A heading without letter case or punctuation: `Gene ID` and `gene_id` are both `geneid`."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def words(heading: str) -> list[str]:
    """The words of a heading such as `hours_post_infection` or `SamplingTime`, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def as_text(cell: Any) -> str:
    """A cell of a file, workbook or DataFrame as text, with accents in their composed form."""
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    return normalize("NFC", str(cell).strip())


@dataclass(frozen=True)
class Grid:
    """Cells of a table. Row 0 is the header, where there is one; the rest is the body."""

    source: str  # how messages name the file
    cells: NDArray[Any]  # text; a DataFrame's cells are objects, so that its numbers stay exact
    lines: NDArray[Any]  # each cell's line, broadcast to the shape of `cells`
    decimal: str | None = "."  # None: the file does not show whether 1,234 is about 1 or 1000
    row_word: str = "line"
    preamble: tuple[list[str], ...] = ()  # the comment rows of the file

    @property
    def height(self) -> int:
        return int(self.cells.shape[0])

    @property
    def width(self) -> int:
        return int(self.cells.shape[1])

    @cached_property
    def header(self) -> list[str]:
        return self._texts(self.cells[0])

    @cached_property
    def headings(self) -> list[str]:
        return [plain(heading) for heading in self.header]

    def column(self, index: int) -> list[str]:
        """The body of a column, as text."""
        return self._texts(self.cells[1:, index])

    def names(self, index: int, what: str) -> list[str]:
        """The body of a column in which no cell may be empty."""
        names = self.column(index)
        if "" in names:
            where = self.where(names.index("") + 1, index)
            raise InputError(f"{where}: the {what} is missing. Fill it in, or delete the row.")
        return names

    def holds_numbers(self, index: int) -> bool:
        """Whether a column starts with mostly numbers, so that a typing slip does not decide."""
        texts = [as_text(cell) for cell in self.cells[1:200, index].tolist()]
        filled = [text for text in texts if not is_missing(text)]
        if not filled:  # sparse annotation may start far down
            filled = [text for text in self.column(index) if not is_missing(text)][:200]
        return 2 * sum(map(is_number, filled)) >= len(filled)

    def find(self, headings: Collection[str]) -> int | None:
        """The column with the first of these plain headings that the table has."""
        return next((self.headings.index(name) for name in headings if name in self.headings), None)

    def where(self, row: int, column: int = 0) -> str:
        return f"{self.source}, {self.row_word} {self.lines[row, column]}"

    def transposed(self) -> Grid:
        return replace(self, cells=self.cells.T, lines=self.lines.T)

    def rows(self, body_rows: Any) -> Grid:
        """The header and these rows of the body."""
        kept = np.concatenate([[0], np.arange(1, self.height)[body_rows]])
        return replace(self, cells=self.cells.take(kept, axis=0), lines=self.lines[kept])

    def columns(self, kept: list[int]) -> Grid:
        # `take` throughout: before NumPy 2.3.2, indexing such text with a list can corrupt it.
        places = np.array(kept, dtype=int)
        turned = self.cells.flags.f_contiguous  # `take` would first copy such a table whole
        cells = self.cells.T.take(places, axis=0).T if turned else self.cells.take(places, axis=1)
        return replace(self, cells=cells, lines=self.lines[:, kept])

    def with_header(self, header: list[str]) -> Grid:
        """For a table that came without one."""
        cells = np.concatenate([np.array([header], self.cells.dtype), self.cells])
        return replace(self, cells=cells, lines=np.concatenate([self.lines[:1], self.lines]))

    def renamed(self, header: Sequence[str]) -> Grid:
        if list(header) == self.header:
            return self
        cells = self.cells.copy()
        cells[0] = header
        return replace(self, cells=cells)

    def with_columns(self, added: Mapping[str, Sequence[str]], lines: Any = None) -> Grid:
        """Further columns, on the lines of the first unless they have their own."""
        own = [[self.header[index], *self.column(index)] for index in range(self.width)]
        columns = own + [[heading, *cells] for heading, cells in added.items()]
        cells = np.array(columns, dtype=object).reshape(len(columns), self.height).T
        lines = self.lines[:, 0] if lines is None else lines
        return replace(self, cells=cells, lines=np.broadcast_to(lines[:, None], cells.shape))

    def numbers(
        self, columns: Any, what: str = "column", hint: str = "", named_by: int | None = None
    ) -> NDArray[np.float64]:
        """The body of these columns as floats, NaN where missing.

        A message names a faulty cell by `what` and its heading, or by its row's gene in `named_by`.
        """
        columns = np.asarray(columns, dtype=int)
        values = np.empty((self.height - 1, len(columns)))
        # Square tiles are as quick whichever way the file ran.
        step = _TILE * _TILE // min(_TILE, len(columns))
        for top, left in product(range(0, len(values), step), range(0, len(columns), _TILE)):
            wanted = columns[left : left + _TILE]
            tile = self.cells[1 + top : 1 + top + step, wanted.min() : wanted.max() + 1]
            in_a_row = (np.diff(wanted) == 1).all()
            tile = tile.copy("K") if in_a_row else tile.take(wanted - wanted.min(), axis=1)
            values[top : top + step, left : left + _TILE] = self._floats(tile)
        faulty = (values > _LARGEST) | (values < -_LARGEST)
        if faulty.any():
            row, index = np.unravel_index(faulty.argmax(), faulty.shape)
            name = f"{what} {self.header[columns[index]]}"
            name = name if named_by is None else f"gene {self.column(named_by)[row]}"
            raise self._not_a_number(int(row) + 1, columns[index], name, hint)
        return values

    def number(self, text: str) -> float:
        """One cell's value: NaN if it is missing, and infinite if it is not a number."""
        marks = self.decimal or ".,"
        if all(NUMBER[mark].fullmatch(text) for mark in marks):
            readings = {float(text.translate(_TO_PYTHON[mark])) for mark in marks}
            return readings.pop() if len(readings) == 1 else np.inf
        return np.nan if is_missing(text) else np.inf

    def _texts(self, cells: NDArray[Any]) -> list[str]:
        # Only a file's names were protected from spreadsheets. The cache lets the millions of rows
        # of a long table share their few names.
        return list(map(cache(unprotect) if cells.dtype == TEXT else as_text, cells.tolist()))

    def _floats(self, block: NDArray[Any]) -> NDArray[np.float64]:
        """`number` of each cell, by NumPy's exact conversion wherever that agrees with it."""
        if block.dtype == TEXT:
            block[(block == "") | (block == "NA")] = "nan"
            foreign = "_" if self.decimal == "." else "_."  # which Python would take, wrongly
            quick = all((np.strings.find(block, sign) < 0).all() for sign in foreign)
            tried = np.strings.replace(block, ",", ".") if self.decimal == "," else block
        else:
            quick, tried = set(map(type, block.ravel())) <= {float, int}, block
        if quick:
            with suppress(ValueError, OverflowError), np.errstate(over="ignore"):
                return tried.astype(float)
        slow = [self.number(as_text(cell)) for cell in block.ravel().tolist()]
        return np.array(slow).reshape(block.shape)

    def _not_a_number(self, row: int, column: int, name: str, hint: str) -> InputError:
        text = as_text(self.cells[row, column])
        start = f"{self.where(row, column)}, {name[:80]}: {text[:60]!r}"
        if self.decimal is None and is_number(text):
            return InputError(
                f"{start} could hold a decimal mark or a thousands separator. "
                "Save the file without thousands separators, or give the mark with --decimal."
            )
        if is_number(text) and not NUMBER[self.decimal or "."].fullmatch(text):
            return InputError(
                f"{start} does not fit the decimal mark {self.decimal!r} of the other numbers. "
                "Use one decimal mark throughout."
            )
        return InputError(
            f"{start} is not a usable number. Correct it, or leave it empty if it is missing.{hint}"
        )
