"""Bundles that are made from other bundles, and judged and sealed like any other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from sitesweep.catalog.model import Catalog
from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.folders import all_or_nothing, beside, refuse_inside
from sitesweep.evidence.history import origin_notices
from sitesweep.evidence.merge import merge, refuse_too_large
from sitesweep.evidence.redaction.key import RedactionKey, read_key, write_key
from sitesweep.evidence.redaction.redactor import Redactor
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.text import listing
from sitesweep.jobs.publish import assess_written, publish
from sitesweep.reports.judged import policy_for
from sitesweep.rules.assessment import Assessment

KEY_ENDING = ".key.json"

Results = Counter[tuple[str, str | None, str]]


@dataclass(frozen=True, slots=True)
class Derived:
    folder: Path
    archive: Path
    assessment: Assessment
    warnings: list[str]
    key: Path | None = None


def merge_bundles(
    paths: Sequence[Path],
    output: Path | None,
    stack: str | None = None,
    overlays: Sequence[Path] = (),
    decisions: Path | None = None,
) -> Derived:
    with ExitStack() as opened:
        bundles = [opened.enter_context(open_bundle(path)) for path in paths]
        refuse_inside(output, *paths)
        refuse_too_large(bundles)
        for bundle in bundles:
            bundle.refuse_altered()
        policy, warnings = policy_for(bundles, stack, overlays, decisions)
        with all_or_nothing(output, "merged") as folder:
            warnings += merge(bundles, folder, policy.catalog.version)
            assessment = assess_written(folder, policy)
            return Derived(folder, publish(folder, assessment), assessment, warnings)


def redact_bundle(
    path: Path,
    output: Path | None,
    *,
    words: Sequence[str] = (),
    serials: bool = False,
    earlier_key: Path | None = None,
    stack: str | None = None,
    overlays: Sequence[Path] = (),
) -> Derived:
    if short := [word for word in words if len(word.strip()) < 2]:
        raise InputError(f"--word '{short[0]}': give at least two characters")
    key = read_key(earlier_key) if earlier_key else RedactionKey(redaction_key=1)
    with open_bundle(path) as bundle:
        refuse_inside(output, path)
        bundle.refuse_altered()
        policy, warnings = policy_for([bundle], stack, overlays, None)
        with all_or_nothing(output, "redacted") as folder:
            key_file = _key_file(folder, earlier_key)
            models, visits = _model_words(policy.catalog), bundle.visits()
            original = _results(policy.assess_visits(visits))
            redactor = Redactor(
                bundle, visits, key, words=words, serials=serials, product_words=models
            )
            del visits  # The copy's facts take as much memory again.
            redactor.write(folder)
            assessment = assess_written(folder, policy)
            archive = publish(folder, assessment)
            redactor.refuse_leaks(folder)
            write_key(key, key_file)
        warnings += origin_notices(bundle.next_manifest())
    if redactor.left_out:
        warnings.append(
            f"the captures of {listing(redactor.left_out, 8)} are left out: this release of "
            "sitesweep lacks their platform, so it cannot find the names in them"
        )
    if redactor.left_alone:
        stay = listing(redactor.left_alone, 8)
        warnings.append(f"these names tell nothing, and stay: {stay}; --word replaces one")
    if everyday := sorted(set(key.everyday) - set(key.words)):
        warnings.append(
            f"these names are everyday words, replaced only where they stand as names: "
            f"{listing(everyday, 8)}"
        )
    warnings += _judged_otherwise(original, _results(assessment))
    return Derived(folder, archive, assessment, warnings, key_file)


def _key_file(folder: Path, earlier: Path | None) -> Path:
    path = beside(folder, KEY_ENDING)
    if path.exists() and not (earlier and path.samefile(earlier)):
        raise InputError(f"{path}: already exists; give it with --key to use it again")
    return path


def _model_words(catalog: Catalog) -> Iterator[str]:
    yield from (*catalog.switches, *catalog.servers, *catalog.adapters, *catalog.gpus)
    yield from (node for card in catalog.back_end_cards.values() for node in card.nodes)


def _judged_otherwise(was: Results, now: Results) -> list[str]:
    """Warn if the copy's results differ: replacing a word that devices print can break a parser."""
    lost = [subject for subject, *_ in (was - now) + (now - was)]
    if not lost:
        return []
    return [
        f"the copy is judged otherwise than the original ({listing(lost, 6)}): a replaced name "
        "or --word is probably also a word that devices print"
    ]


def _results(assessment: Assessment) -> Results:
    results = Counter((row.component, row.found, str(row.status)) for row in assessment.versions)
    results.update({(f.rule, None, str(f.outcome)) for f in assessment.findings})
    return results
