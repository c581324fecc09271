"""Finished tasks on disk, so that a run that was killed resumes where it stopped."""

import dataclasses
import hashlib
import json
import logging
import os
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from grn.data_loaders.errors import InputError
from grn.version import __version__

FORMAT = 1
# Everything lives in a folder of this name, so that no other file in the user's can be touched.
FOLDER = "grn-checkpoint"
MANIFEST = "manifest.json"
DIGEST = "grn-digest"  # a zip checks each array, but not that all of them are still listed
UNFINISHED = ".unfinished"

Arrays = dict[str, np.ndarray]


def fingerprint(*parts: Any) -> str:
    """Return a digest of arrays, frames, dataclasses and plain values, the same in any process."""
    digest = hashlib.sha256()
    for piece in _pieces(parts):
        digest.update(len(piece).to_bytes(8, "little"))
        digest.update(piece)
    return digest.hexdigest()[:32]


def _pieces(part: Any) -> Iterator[bytes | memoryview]:
    if isinstance(part, np.generic):
        part = part.item()
    if part is None or isinstance(part, int | float | str | bytes | range | slice | PurePath):
        yield repr(part).encode()
    elif isinstance(part, list | tuple):
        yield f"sequence {len(part)}".encode()
        for item in part:
            yield from _pieces(item)
    elif isinstance(part, np.ndarray):
        if part.dtype.kind in "biuf":
            yield f"array {part.dtype.str} {part.shape}".encode()
            yield part.ravel().view(np.uint8).data
        else:
            yield from _pieces(part.tolist())
    elif isinstance(part, Mapping):
        yield from _pieces(("mapping", sorted(part.items(), key=lambda item: repr(item[0]))))
    elif isinstance(part, pd.DataFrame):
        columns = [(name, column.to_numpy()) for name, column in part.items()]
        yield from _pieces(("frame", part.index.to_numpy(), columns))
    elif dataclasses.is_dataclass(part):
        yield from _pieces({f.name: getattr(part, f.name) for f in dataclasses.fields(part)})
    else:
        raise TypeError(f"cannot take the fingerprint of a {type(part).__name__}")


class Checkpoint:
    """A manifest that says whose run this is, and an .npz file for each finished task."""

    def __init__(self, parent: str | os.PathLike[str], run: str) -> None:
        """Open or start the checkpoint in `parent` of the run whose fingerprint is `run`."""
        self.folder = Path(parent) / FOLDER
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot keep a checkpoint in {parent}: {error.strerror}. "
                "Name a folder that you may write to."
            ) from error
        manifest = {"format": FORMAT, "version": __version__, "fingerprint": run}
        kept = [path for path in self.folder.iterdir() if path.suffix != UNFINISHED]
        if not kept:
            self._write(MANIFEST, lambda file: file.write(json.dumps(manifest).encode()))
        elif objection := self._objection(manifest):
            raise InputError(
                f"{self.folder} {objection}. It was left as it is: "
                "name another checkpoint folder, or move this one away to start afresh."
            )
        else:
            logging.getLogger("grn").info("Resuming from the checkpoint in %s.", parent)

    def load(self, key: str) -> Arrays | None:
        """Return a finished task's result. One that is missing or damaged is to be done again."""
        try:
            with (self.folder / f"{key}.npz").open("rb") as file:
                result = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
            return result if result.pop(DIGEST) == fingerprint(result) else None
        except Exception:  # zipfile and numpy raise many kinds, by where the damage lies
            return None

    def save(self, key: str, result: Arrays) -> None:
        arrays: dict[str, Any] = {name: np.asarray(array) for name, array in result.items()}
        digest: dict[str, Any] = {DIGEST: fingerprint(arrays)}
        self._write(f"{key}.npz", lambda file: np.savez(file, **arrays, **digest))

    def _objection(self, wanted: dict[str, Any]) -> str:
        try:
            found = json.loads((self.folder / MANIFEST).read_bytes())
            format_, version, run = (found[key] for key in wanted)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return f"is not a checkpoint of grn, or its {MANIFEST} is damaged"
        if (format_, version) != (FORMAT, __version__):
            return (
                f"was written by grn {version} in format {format_}, "
                f"and this is grn {__version__}, with format {FORMAT}"
            )
        return "" if run == wanted["fingerprint"] else "is a checkpoint of other data or settings"

    def _write(self, name: str, fill: Callable[[BinaryIO], object]) -> None:
        """Write a file under another name first, so that a kill never leaves half of it."""
        unfinished = self.folder / f"{uuid.uuid4().hex}{UNFINISHED}"
        try:
            with unfinished.open("xb") as file:
                fill(file)
                if name == MANIFEST:  # a task lost to a power cut is done again; this is not
                    file.flush()
                    os.fsync(file.fileno())
            unfinished.replace(self.folder / name)
        finally:
            unfinished.unlink(missing_ok=True)
