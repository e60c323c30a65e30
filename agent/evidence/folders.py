"""Places to write to, where nothing of the user's is overwritten or left half done."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from sitesweep.inputs.errors import InputError


def new_folder(path: Path | None, prefix: str = "sitesweep") -> Path:
    """Make an empty folder: `path`, or a dated one here."""
    folder = path or _dated(prefix)
    try:
        if taken := _occupant(folder):
            raise InputError(f"{taken}; choose another name with -o, so that nothing is lost")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be made: {error.strerror}") from None
    return folder


@contextmanager
def all_or_nothing(path: Path | None, prefix: str = "sitesweep") -> Iterator[Path]:
    """A new folder, which goes again, with its zip, if the work on it fails."""
    existed = path is not None and path.exists()
    folder = new_folder(path, prefix)
    try:
        yield folder
    except BaseException:
        zip_beside(folder).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        if existed:
            folder.mkdir(exist_ok=True)
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f"{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_inside(output: Path | None, *bundles: Path) -> None:
    """Files written into a bundle's folder would make it fail `verify`."""
    for bundle in bundles:
        if (output or Path()).resolve().is_relative_to(bundle.resolve()):
            raise InputError(f"{output or '.'}: lies inside {bundle}; choose another place with -o")


def zip_beside(folder: Path) -> Path:
    return beside(folder, ".zip")


def beside(folder: Path, ending: str) -> Path:
    named = folder.resolve() if folder.name in ("", "..") else folder
    return named.parent / (named.name + ending)


def _occupant(folder: Path) -> str | None:
    if folder.exists() and not folder.is_dir():
        return f"{folder}: is a file, where a new folder was expected"
    if folder.exists() and any(folder.iterdir()):
        return f"{folder}: is not empty"
    if zip_beside(folder).exists():
        return f"{zip_beside(folder)}: already exists"
    return None


def _dated(prefix: str) -> Path:
    name = f"{prefix}-{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    candidates = (Path(name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(path for path in candidates if not path.exists() and not _occupant(path))
