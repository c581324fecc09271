"""Names that a spreadsheet would run as formulas, or has already turned into dates."""

import re
from collections.abc import Iterable

# Apostrophes before the sign are matched too, so that a name like '=x also comes back unchanged.
_FORMULA = re.compile(r"'*[=+\-@]")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d+",
    re.IGNORECASE,
)


def protect(name: str) -> str:
    """The name with a leading apostrophe if a spreadsheet would take it for a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unprotect(text: str) -> str:
    """Undo `protect`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def date_like(names: Iterable[str]) -> list[str]:
    """The names that look like a gene symbol turned into a date, as SEPT2 becomes 2-Sep."""
    return [name for name in names if _DATE.fullmatch(name)]
