"""The rows of one sheet of an xlsx workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .errors import InputError, some
from .grid import as_text, is_number
from .limits import check_limit


def sheet_rows(name: str, content: bytes, sheet: str | None) -> Iterator[tuple[int, list[str]]]:
    """Each row's number and cells. A workbook with several filled sheets needs `sheet`."""
    import openpyxl  # slow to import, and most runs read text

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_limit(name, "bytes", sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for page in book.worksheets:
            page.reset_dimensions()  # some programs record a wrong size
        pages = {page.title: page for page in book.worksheets if any(map(any, page.values))}
        if sheet is None:  # a sheet of notes is no rival
            pages = {title: page for title, page in pages.items() if _has_numbers(page)} or pages
        wanted = [title for title in pages if sheet is None or title.lower() == sheet.lower()]
        if pages and len(wanted) != 1:
            fault = "has several sheets" if sheet is None else f"has no filled sheet {sheet!r}"
            raise InputError(
                f"{name} {fault}. Name those that hold expression with --sheets (any other table "
                f"needs a file of its own). It has: {some(pages, 30)}."
            )
        cells = 0
        for number, row in enumerate(pages[wanted[0]].values if pages else (), start=1):
            cells += len(row)
            check_limit(name, "cells", cells)
            yield number, ["" if cell is None else as_text(cell) for cell in row]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets the errors of zip and XML through, of many types
        raise InputError(
            f"{name} is not a readable xlsx workbook ({error}). Unpack it, or save it again."
        ) from error


def _has_numbers(page: Any) -> bool:
    rows = islice(page.values, 200)
    return sum(any(is_number(as_text(cell)) for cell in row[1:]) for row in rows) > 1
