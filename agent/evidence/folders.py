"""Places to write to, where nothing of the user's is overwritten or left half done."""

import errno
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from sitesweep.evidence.layout import MANIFEST
from sitesweep.evidence.store import LOCK
from sitesweep.inputs.errors import InputError, cause_of, is_disk_full

_PAUSES_S = (0.05, 0.15, 0.3, 0.5, 1.0) if sys.platform == "win32" else ()


def new_folder(path: Path | None, prefix: str = "sitesweep") -> Path:
    """Make an empty folder: `path`, or a dated one here."""
    try:
        if path is None:
            return _dated(prefix)
        _refuse_occupied(path)
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be made: {cause_of(error)}") from None
    return path


@contextmanager
def sole_writer(bundle: Path) -> Iterator[None]:
    """Lock a bundle's folder or zip. Raises InputError at once if another command holds it.

    The system ends the lock with the process, so a lock file that is left means nothing.
    """
    from filelock import FileLock, Timeout  # Slow to import.

    folder = bundle if bundle.is_dir() else bundle.with_suffix("")
    file = folder / LOCK if folder.is_dir() else beside(bundle, LOCK)
    lock = FileLock(file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"{bundle}: another sitesweep is writing to it; wait until that ends, or stop it"
        ) from None
    try:
        with writing_to(bundle):
            yield
    finally:
        # Windows removes no open file. Elsewhere, the file is ours only while we hold it.
        if sys.platform == "win32":
            lock.release()
        with suppress(OSError):
            file.unlink()
        lock.release()


@contextmanager
def own_new_folder(path: Path | None, prefix: str = "sitesweep") -> Iterator[Path]:
    """Make an empty folder, and lock it against other writers."""
    folder = path if path and (path / LOCK).exists() else new_folder(path, prefix)
    with sole_writer(folder):
        _refuse_occupied(folder)
        yield folder


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    """Add the path to a "disk full" error, which does not have one."""
    try:
        yield
    except OSError as error:
        if is_disk_full(error) and error.errno != errno.ENOENT:
            error.filename = error.filename or str(place)
        raise


@contextmanager
def all_or_nothing(path: Path | None, prefix: str = "sitesweep") -> Iterator[Path]:
    """Make a new folder. If the work on it fails, remove it and its zip."""
    existed = path is not None and path.exists()
    failed = None
    try:
        with own_new_folder(path, prefix) as folder:
            try:
                yield folder
            except BaseException:
                failed = folder
                zip_beside(folder).unlink(missing_ok=True)
                _empty(folder)
                raise
    finally:
        if failed and not existed:
            with suppress(OSError):
                failed.rmdir()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft file to write, which replaces `path` only once it is complete."""
    draft = path.with_name(f"{path.name}.part")
    try:
        with writing_to(path):
            yield draft
        _replace(path, draft)
    finally:
        draft.unlink(missing_ok=True)


def _replace(path: Path, draft: Path) -> None:
    """Move the draft into place. On Windows it retries: a virus scanner may hold it open."""
    for pause in _PAUSES_S:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    try:
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # Users know nothing of the draft.
        raise


def refuse_inside(output: Path | None, *bundles: Path) -> None:
    """Raise InputError if `output` is inside a bundle, which would then fail `verify`."""
    for bundle in bundles:
        if (output or Path()).resolve().is_relative_to(bundle.resolve()):
            raise InputError(f"{output or '.'}: lies inside {bundle}; choose another place with -o")


def zip_beside(folder: Path) -> Path:
    return beside(folder, ".zip")


def beside(folder: Path, ending: str) -> Path:
    named = folder.resolve() if folder.name in ("", "..") else folder
    return named.parent / (named.name + ending)


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif path.name != LOCK:
            path.unlink()


def _refuse_occupied(folder: Path) -> None:
    if (folder / MANIFEST).is_file():
        raise InputError(
            f"{folder}: is not empty: it holds a bundle; choose another name with -o, "
            "or go on with it by `sweep --resume`"
        )
    if taken := _occupant(folder):
        raise InputError(f"{taken}; choose another name with -o, so that nothing is lost")


def _occupant(folder: Path) -> str | None:
    if folder.exists() and not folder.is_dir():
        return f"{folder}: is a file, where a new folder was expected"
    if folder.exists() and any(path.name != LOCK for path in folder.iterdir()):
        return f"{folder}: is not empty"
    if zip_beside(folder).exists():
        return f"{zip_beside(folder)}: already exists"
    return None


def _dated(prefix: str) -> Path:
    name = f"{prefix}-{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    folder, number = Path(name), 1
    while True:
        with suppress(FileExistsError):  # Two commands may start in one second.
            if not zip_beside(folder).exists():
                folder.mkdir()
                return folder
        number += 1
        folder = Path(f"{name}-{number}")
