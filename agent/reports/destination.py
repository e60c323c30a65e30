"""Where a document goes. It never takes the place of evidence or of an input."""

import sys
from collections.abc import Iterable
from pathlib import Path

from sitesweep.evidence.folders import replacing
from sitesweep.evidence.layout import EVIDENCE, JOURNAL, MANIFEST, REPORT, SIGNATURE, SUMS
from sitesweep.inputs.errors import InputError, cause_of
from sitesweep.inputs.text import printable

_OF_ANY_BUNDLE = {name.casefold() for name in (EVIDENCE, JOURNAL, MANIFEST, SUMS, SIGNATURE)}
_OF_A_SEALED_BUNDLE = {REPORT, "report.html", "discovered.csv"}


def checked_output(output: Path | None, inputs: Iterable[Path | None]) -> Path | None:
    """The place that `-o` names, if writing there does no harm. None is standard output."""
    if output is None or str(output) == "-":
        return None
    refuse_harm(output, inputs)
    return output


def refuse_harm(output: Path, inputs: Iterable[Path | None]) -> None:
    """Raise InputError if `output` is an input, an existing zip, or a part of a bundle."""
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: is an input of this command; choose another name with -o")
    if output.suffix.lower() == ".zip" and output.exists():
        raise InputError(f"{output}: is a zip, which may be a bundle; choose another name with -o")
    target = output.resolve()
    folder = next((path for path in (target, *target.parents) if _is_bundle(path)), None)
    if folder is None:
        return
    sealed = (folder / SUMS).exists()
    kept = _OF_ANY_BUNDLE | (_OF_A_SEALED_BUNDLE if sealed else set())
    if target == folder or target.relative_to(folder).parts[0].casefold() in kept:
        raise InputError(f"{output}: is part of a bundle; choose a place outside it with -o")
    if sealed:
        tell(
            f"warning: {output} lies in a sealed bundle; `verify` will report it until it is moved"
        )


def write_file(output: Path, content: bytes) -> None:
    if output.is_dir():
        raise InputError(f"{output}: is a folder, where a file's name was expected")
    try:
        if output.exists() and not output.is_file():
            # A pipe or a device must be written to, not replaced.
            output.write_bytes(content)
            return
        target = output.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise InputError(f"{output}: cannot be written: {cause_of(error)}") from None
    tell(f"Wrote {output}")


def write_text(output: Path | None, text: str) -> None:
    """Write to a file or standard output. Redirected text is UTF-8, whatever the code page."""
    content = text.encode(errors="replace")
    if output:
        write_file(output, content)
    elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        sys.stdout.write(text)
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def tell(news: str) -> None:
    print(printable(news), file=sys.stderr)


def _is_bundle(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() and (folder / JOURNAL).is_file()
