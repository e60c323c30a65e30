"""Put the page together."""

from base64 import b64encode
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date
from functools import partial
from hashlib import sha256

from markupsafe import Markup

from sitesweep.evidence.bundle import Bundle
from sitesweep.inputs.text import listing
from sitesweep.reports import provenance, timeline_text
from sitesweep.reports.digest import Digest
from sitesweep.reports.environment import render, template_text
from sitesweep.reports.heading import Heading
from sitesweep.reports.html import layout
from sitesweep.reports.html.cells import members_html, table_rows, version_claim
from sitesweep.reports.html.proofs import Proofs
from sitesweep.reports.html.rails import grid_of
from sitesweep.reports.html.timeline import SLOTS, picture_of
from sitesweep.reports.html.topology import NETWORKS, topology_of
from sitesweep.reports.long_lines import claim_of
from sitesweep.reports.not_checked import Causes
from sitesweep.reports.tables import hardware
from sitesweep.reports.tables.ports import ports_table
from sitesweep.reports.tables.reading import commands_table, coverage_table, disagreements_table
from sitesweep.reports.unread import with_open_reasons, without_sudoers
from sitesweep.rules.assessment import Assessment, DeviceRow, Finding

MOST_ROWS = 1_000
MOST_CASES = 200
_MOST_NAMED = 3
_STYLES = (
    *("base", "page", "summary", "findings", "rails", "timeline"),
    *("topology", "tables", "proofs", "dark"),
)


def report_html(
    assessment: Assessment, bundle: Bundle | None, heading: Heading, bundle_url: str | None
) -> str:
    """Render the page. `bundle_url` links it to the bundle's folder, or is None for no link."""
    site, digest, proofs = assessment.site, Digest(assessment), Proofs(bundle, bundle_url)
    causes = Causes(assessment)
    _embed_one_of_each(digest, proofs)
    style = "".join(template_text(f"site/{name}.css") for name in _STYLES)
    script = template_text("site/page.js")
    return render(
        "site/page.html.j2",
        assessment=assessment,
        digest=digest,
        heading=heading,
        provenance=provenance,
        today=date.today(),
        proofs=proofs,
        claim_of=claim_of,
        version_claim=version_claim,
        causes=causes.all,
        cause_of=causes.of,
        who=partial(_who, digest=digest),
        anchor_of=_anchors(digest),
        rows=partial(table_rows, proofs=proofs, causes=causes),
        members=partial(members_html, proofs=proofs),
        most_rows=MOST_ROWS,
        most_cases=MOST_CASES,
        grid=grid_of(assessment),
        history=picture_of(assessment),
        slots=SLOTS,
        times=timeline_text,
        topology=topology_of(assessment),
        box_size=(layout.WIDTH, layout.HEIGHT),
        networks=NETWORKS,
        inventory=coverage_table(_inventory(assessment)),
        switches=hardware.switches_table(site),
        nodes=hardware.nodes_table(site),
        servers=hardware.servers_table(site),
        cards=hardware.cards_table(site),
        ports=ports_table(assessment, idle=False),
        disagreements=disagreements_table(site),
        discovered=hardware.discovered_table(site),
        commands=commands_table(bundle.records if bundle else ()),
        policy=_policy(style, script),
        style=Markup(style),
        script=Markup(script),
    )


def _embed_one_of_each(digest: Digest, proofs: Proofs) -> None:
    """Embed one proof for each version group, before a large group can use the whole budget."""
    for group in digest.versions:
        for evidence in group.first.evidence:
            proofs.embed(evidence, version_claim(group.first))


def _inventory(assessment: Assessment) -> list[DeviceRow]:
    return [
        replace(row, reason=without_sudoers(row.reason)) if row.reason else row
        for row in with_open_reasons(assessment)
    ]


def _who(devices: Collection[str], digest: Digest) -> str:
    return listing(devices) if len(devices) <= _MOST_NAMED else digest.count(list(devices))


def _anchors(digest: Digest) -> Callable[[Finding], str]:
    """Gives the anchor of the case under which a failing finding stands."""
    anchors = {}
    for number, group in enumerate([*digest.failing, *digest.accepted]):
        for place, case in enumerate(group.cases):
            anchor = f"problem-{number}-{place}" if place < MOST_CASES else f"problem-{number}"
            for finding in (f for each in (case, *digest.effects(case)) for f in each.findings):
                for device in finding.devices or [""]:
                    anchors[finding.rule, finding.summary, device] = anchor
    return lambda f: anchors.get((f.rule, f.summary, next(iter(f.devices), "")), "findings")


def _policy(style: str, script: str) -> Markup:
    """The Content-Security-Policy: the browser refuses any request, and any code but ours."""
    style, script = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    return Markup(
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
