"""What a method is given, and what it returns.

Columns are gathered into *terms*: all the columns of one regulator, or of one nuisance such as a
stimulus. A term's columns are adjacent, and an edge is present when any of them is.
"""

from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from grn.arrays import Bools, Floats, Ints, kernel

GRAM_BYTES = 800 * 2**20
CACHED_COLUMNS = 700  # with so few, X'X stays in the processor's cache
BAND = 256  # rows of X'X in one product


class _Product:
    """X'X, or nothing. The threads that need it share the work, in bands that never vary."""

    def __init__(self, columns: Floats, wanted: bool) -> None:
        size = len(columns) * wanted
        self.columns, self._matrix = columns, np.empty((size, size), columns.dtype)
        self._to_do = {start: Lock() for start in range(0, size, BAND)}

    def whole(self) -> Floats:
        for wait in (False, True):  # first the bands that no other thread has begun
            for start, lock in self._to_do.copy().items():
                if lock.acquire(blocking=wait):
                    try:
                        self._fill(start)
                    finally:
                        lock.release()
        return self._matrix

    def _fill(self, start: int) -> None:
        if start in self._to_do:
            band, below = slice(start, start + BAND), slice(start + BAND, None)
            np.matmul(self.columns[band], self.columns[start:].T, out=self._matrix[band, start:])
            self._matrix[below, band] = self._matrix[band, below].T
            del self._to_do[start]


class Gram:
    """Inner products of a design matrix's columns, shared by all targets and threads."""

    def __init__(self, columns: Floats, targets: int) -> None:
        """`columns` is the transposed design matrix; `targets` is how many responses share it."""
        self.columns = np.ascontiguousarray(columns, dtype=np.float64)
        self.diagonal = np.einsum("ij,ij->i", self.columns, self.columns)
        self.targets = targets
        self._made: dict[type, _Product] = {}
        self._lock = Lock()

    @property
    def matrix(self) -> Floats:
        """X'X, or a 0 x 0 array where it would not fit or pay: kernels read it by `gram_row`."""
        # A target asks for tens of rows, and one product is many times faster by the row.
        return self._in_precision(np.float64, 500 * self.targets)[1]

    @property
    def single(self) -> tuple[Floats, Floats]:
        """The columns and `matrix` in single precision, for a method that asks for few rows."""
        # With few samples, a row is computed again faster than it is fetched from memory.
        samples = self.columns.shape[1]
        paying = int(20 * self.targets * samples / (samples + 400))
        return self._in_precision(np.float32, max(paying, CACHED_COLUMNS))

    def _in_precision(self, dtype: type, most_columns: int) -> tuple[Floats, Floats]:
        with self._lock:
            if dtype not in self._made:
                columns: Floats = self.columns.astype(dtype, copy=False)
                fits = columns.itemsize * len(columns) ** 2 <= GRAM_BYTES
                self._made[dtype] = _Product(columns, fits and len(columns) <= most_columns)
        return self._made[dtype].columns, self._made[dtype].whole()

    def __reduce__(self) -> tuple[type[Gram], tuple[Floats, int]]:
        return Gram, (self.columns, self.targets)  # a worker multiplies faster than it receives


@kernel
def gram_row(matrix: Floats, columns: Floats, row: int, scratch: Floats) -> Floats:
    """Return a row of X'X, not to be written to. It is `scratch` where it had to be computed."""
    if len(matrix):
        return matrix[row]
    for other in range(len(columns)):
        total = 0.0
        for sample in range(columns.shape[1]):
            total += columns[row, sample] * columns[other, sample]
        scratch[other] = total
    return scratch


@dataclass(frozen=True, kw_only=True)
class Block:
    """Some targets' regressions on one design matrix.

    The design has centred and scaled everything, so there is no intercept to fit and a method
    must not standardise again. It may rescale all columns by one constant.

    No design gives log odds of +inf. On plain data they mark a column that the lasso path leaves
    unpenalised (a logistic intercept, or a `prior_inclusion` of 1), and iBMA's logistic intercept.
    """

    gram: Gram
    responses: Floats  # targets x rows
    starts: Ints  # term t owns columns starts[t]:starts[t + 1]
    nuisance: Bools  # terms that compete for the fit but are no edges
    log_odds: Floats  # targets x terms; -inf excludes a term
    flat_log_odds: float  # of a regulator about which nothing is known
    seeds: Ints  # for each target, the seed of a generator of its own
    folds: Ints  # for each row, its series; held-out sets keep these together
    groups: Ints | None = None  # the user's group of each term, numbered from 0
    state: Ints | None = None  # the last round's `Solution.state`
    scaled_prior: bool = False  # columns are scaled so that coefficients are a priori N(0, sigma^2)
    sample_sizes: Floats | None = None  # each target's effective sample size, if not its rows
    effort: float = 1.0  # how many times the usual sampling a network of this size can afford
    rough: bool = False  # only `support`, `state` and a fit are wanted, so a method may hurry


@dataclass(frozen=True, kw_only=True)
class Solution:
    """A block's answers. Every array has one row for each target, and no NaN."""

    score: Floats  # targets x terms; ranks edges across targets; 0 for an excluded term
    support: Floats  # targets x terms, in [0, 1]: how surely the target uses it; feeds the hubs
    coefficients: Floats  # targets x columns
    edge_columns: dict[str, Floats] = field(default_factory=dict)  # each targets x terms
    diagnostics: dict[str, Floats] = field(default_factory=dict)  # one number for each target
    curves: dict[str, Floats] = field(default_factory=dict)  # small fixed-size arrays for plots
    state: Ints | None = None
