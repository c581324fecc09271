"""Names for array types, standardisation, and the decorator of compiled kernels."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from grn.kernel_cache import KernelCache

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Function = TypeVar("Function", bound=Callable[..., Any])

# Everything but the assumption of finite values: log odds of minus infinity exclude a term.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}

_ROUNDING = 1e-14  # a spread below this share of the values' size is that of a constant


def standardise(values: Floats, axis: int) -> Floats:
    """Return a copy that is centred with unit variance along `axis`. A constant becomes 0."""
    return standardise_with_moments(values, axis)[0]


def standardise_with_moments(values: Floats, axis: int) -> tuple[Floats, Floats, Floats]:
    """Also return the means and the standard deviations, which are 0 for a constant."""
    rows = np.array(np.moveaxis(values, axis, -1), dtype=np.float64, order="C")
    first = rows[..., 0].copy()
    rows -= first[..., None]  # leaves a constant exactly zero, which its rounded mean would not
    mean = rows.mean(axis=-1)
    rows -= mean[..., None]
    spread = np.sqrt(np.einsum("...i,...i->...", rows, rows) / rows.shape[-1])
    spread = np.where(spread <= _ROUNDING * np.abs(first), 0.0, spread)
    rows /= np.where(spread == 0, np.inf, spread)[..., None]
    return np.moveaxis(rows, -1, axis), first + mean, spread


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function so that it runs without the GIL and is cached on disk."""
    # Unless callees are inlined, a fresh kernel and its cached copy round differently.
    options = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy", "forceinline": True}
    options["no_cfunc_wrapper"] = True  # none is passed as a value, and each costs compilation
    compiled = numba.njit(**options)(function)  # type: ignore[call-overload]
    compiled._cache = KernelCache(compiled)  # numba has no public way to give it another cache
    return compiled


def pasted[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a long part of one kernel. Compiled apart, its callees would be optimised once more."""
    return numba.njit(inline="always")(function)  # type: ignore[return-value]


def spread_over(values: Ints, count: int) -> Ints:
    """At most so many of the values, evenly spaced."""
    return values[np.linspace(0, len(values) - 1, min(count, len(values))).astype(int)]
