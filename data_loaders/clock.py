"""Times as people write them: 30, 30min, 2 h, ZT2, day 3, 1:30, and inside sample names."""

import re
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .grid import Grid, is_missing, plain

_SECONDS = {
    **dict.fromkeys(("seconds", "second", "secs", "sec", "s"), 1),
    **dict.fromkeys(("minutes", "minute", "mins", "min", "m"), 60),
    **dict.fromkeys(("hours", "hour", "hrs", "hr", "hpi", "hpf", "h"), 3600),
    **dict.fromkeys(("days", "day", "dpi", "dpf", "d"), 86400),
    **dict.fromkeys(("weeks", "week", "wk", "w"), 604800),
}
UNIT = "|".join(_SECONDS)
_MARK = "zt|ct|timepoint|time|tp|t|day|d|week|hour"
_NUMBER = r"\d+(?:[.,]\d+)?"
_TIME = re.compile(
    rf"(?:(?P<mark>{_MARK})[ _=]?)?(?P<number>-?{_NUMBER}(?:e[-+]\d\d?)?)[ _]?(?P<unit>{UNIT})?",
    re.IGNORECASE,
)
_STOPWATCH = re.compile(r"(?:(\d+) days?,? )?(\d+):(\d\d)(?::(\d\d))?")
# Within a longer name, only a mark or a unit shows that a number is a time.
_TIMES_IN_NAME = [
    re.compile(rf"(?<![^\W_])(?:{time})(?![^\W_])", re.IGNORECASE)
    for time in (
        rf"(?:{_MARK}|x)?(?:(?<![^\s_])-)?{_NUMBER}[ _]?(?:{UNIT})",
        rf"(?:{_MARK})[ _=]?{_NUMBER}",
    )
]
_REPLICATE = re.compile(r"(?<![^\W_])(?:replicate|rep|r)[ _.-]?(?:\d+|[a-z])(?![^\W_])", re.I)
_TRAILING_REPLICATE = re.compile(r"[ _.-]+(?:\d+|[a-z])$", re.IGNORECASE)


class NamedTime(NamedTuple):
    """What a sample's name says."""

    time: str
    condition: str
    replicate: str


def read_times(grid: Grid, column: int) -> tuple[NDArray[np.float64], float]:
    """A column's times, and their unit in seconds (NaN if none is given)."""
    cells = grid.column(column)
    heading = re.sub(r"^(time(points?)?|t)(in)?", "", plain(grid.header[column]))
    parsed = {cell: _time(grid, cell, _SECONDS.get(heading, np.nan)) for cell in set(cells)}
    amounts, units = np.array([parsed[cell] for cell in cells]).reshape(-1, 2).T
    if np.isinf(amounts).any():
        row = int(np.isinf(amounts).argmax())
        raise InputError(
            f"{grid.where(row + 1, column)}: {cells[row][:60]!r} is not a time. Write times like "
            "30, 0.5, 30min or 2h, with no thousands separator (or give --decimal)."
        )
    given = set(units[~np.isnan(units)])
    bare = np.isnan(units) & (np.nan_to_num(amounts) != 0)
    if given and bare.any():
        row = int(bare.argmax())
        raise InputError(
            f"{grid.where(row + 1, column)}: the time {cells[row]} has no unit, but others have "
            "one. Give every time its unit."
        )
    unit = min(given, default=np.nan)
    return amounts * np.nan_to_num(units / unit, nan=1.0), unit


def _time(grid: Grid, text: str, unit: float) -> tuple[float, float]:
    """Amount and unit; the amount is infinite if the text is not a time."""
    amount = grid.number(text)
    if not np.isinf(amount) or is_missing(text):
        return amount, unit
    if found := _TIME.fullmatch(text):
        if found["mark"] or found["unit"]:
            word = (found["unit"] or found["mark"]).lower()
            return float(found["number"].replace(",", ".")), _SECONDS.get(word, unit)
    elif found := _STOPWATCH.fullmatch(text):
        days, hours, minutes, seconds = (float(part or 0) for part in found.groups())
        return (days * 24 + hours) * 60 + minutes + seconds / 60, 60
    elif re.match(r"\d{4}-\d\d-\d\d", text):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return np.inf, unit
        return (moment - datetime(2000, 1, 1, tzinfo=moment.tzinfo)).total_seconds() / 60, 60
    return np.inf, unit


def time_in_name(name: str) -> NamedTime | None:
    """The time in a name such as 30, ZT2, 2h_rep1 or wt_t15_b; None if there is not just one."""
    if len(name) > 200:
        return None
    if _TIME.fullmatch(name) or _STOPWATCH.fullmatch(name):
        return NamedTime(name, "", "")
    replicate = _REPLICATE.search(name)
    rest = _REPLICATE.sub("", name).strip(" _.-") if replicate else name
    if replicate and _TIME.fullmatch(rest):
        return NamedTime(rest, "", replicate[0])
    found = next((hits for time in _TIMES_IN_NAME if (hits := list(time.finditer(rest)))), [])
    if len(found) != 1:
        return None
    before, after = rest[: found[0].start()], rest[found[0].end() :]
    replicate = replicate or _TRAILING_REPLICATE.search(after)
    if replicate and replicate.re is _TRAILING_REPLICATE:
        after = after[: replicate.start()]
    condition = f"{before.strip(' _.-')} {after.strip(' _.-')}".strip()
    return NamedTime(found[0][0].lstrip("xX"), condition, replicate[0] if replicate else "")


def times_in_names(source: str, names: list[str]) -> list[NamedTime | None]:
    """Each name's time, read in the light of the other names."""
    if all(re.fullmatch(rf"X{_NUMBER}", name) for name in names) and "X0" in names:
        names = [name[1:] for name in names]  # R's version of a numeric header
    found = [time_in_name(name) for name in names]
    timed = [named for named in found if named]
    if len(timed) < len(found):
        return found
    digits = [re.findall(r"\d+", named.time)[0] for named in timed]
    padded = [number for number in digits if number.startswith("0") and int(number)]
    if padded and min(map(len, digits)) < len(padded[0]):
        raise InputError(
            f"{source}: the time in {names[digits.index(padded[0])]!r} is ambiguous: {padded[0]} "
            f"could be {int(padded[0])} or 0.{padded[0][1:]}. Give the times in a sample sheet, "
            "with --samples."
        )
    return list(_dotted_replicates(timed) or timed)


def _dotted_replicates(timed: list[NamedTime]) -> list[NamedTime] | None:
    """Read CT2.1, CT2.2, CT4.1, ... as replicates, as also pandas' 15, 15.1, 15.2, 30, 30.1, ...

    What shows it is that the digits after the dot count 1, 2, ... for every whole time, and stop
    before they would fill the interval.
    """
    split = [re.fullmatch(r"([^.]*\d)(?:\.(\d+))?", named.time) for named in timed]
    parts = [(found[1], found[2] or "") for found in split if found]
    runs: dict[str, set[str]] = defaultdict(set)
    for whole, fraction in parts:
        runs[whole] |= {fraction} - {""}
    longest = max(map(len, runs.values()), default=0)
    counting = all(run <= {str(step + 1) for step in range(longest)} for run in runs.values())
    if len(parts) < len(timed) or not counting or longest == 9:
        return None
    if sum(map(bool, runs.values())) < 2:
        return None
    return [
        NamedTime(whole, named.condition, f"{named.replicate}.{fraction}")
        for named, (whole, fraction) in zip(timed, parts, strict=True)
    ]
