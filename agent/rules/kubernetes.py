"""Kubernetes and the DOCA-OFED driver, against what each operator release was tested with."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.kubernetes import Operator
from sitesweep.parsers.versions import DriverTag, Semver
from sitesweep.rules.rule import Result, failed, not_confirmed, passed, rule, unknown
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.value import Absent, Known, Value, first_unread, to_find_out


@rule("k8s-window")
def window(site: Site, catalog: Catalog) -> Iterator[Result]:
    for cluster in site.kubernetes:
        releases: dict[Operator, Value[Semver]] = {
            "network-operator": cluster.network_operator,
            "gpu-operator": cluster.gpu_operator,
        }
        results = [
            _in_window(cluster, operator, release, catalog)
            for operator, release in releases.items()
            if not isinstance(release, Absent)
        ]
        yield from [result for result in results if result.outcome != "pass"] or results


def _in_window(
    cluster: Kubernetes, operator: Operator, release: Value[Semver], catalog: Catalog
) -> Result:
    title, server = catalog.component_title(operator), cluster.version
    if not isinstance(server, Known) or not isinstance(release, Known):
        question = f"Cannot tell whether Kubernetes is inside the {title}'s range."
        return unknown(cluster, question, first_unread(server, release) or server)
    title = f"{title} {release.value}"
    tested = catalog.operator_window(operator, release.value)
    if tested is None:
        summary = f"The Kubernetes range of {title} is not confirmed."
        return not_confirmed(cluster, summary, server, release)
    inside = _minor(tested.oldest) <= _minor(server.value) <= _minor(tested.newest)
    where = "inside" if inside else "outside"
    span = f"{tested.oldest} to {tested.newest}"
    summary = f"Kubernetes {server.value} is {where} the range of {title}: {span}."
    if catalog.takes_series_window(operator, release.value):
        series = f"{release.value.major}.{release.value.minor}"
        summary = f"{title} takes the range of its series, {series}. {summary}"
    outcome = passed if inside else failed
    return outcome(
        cluster, summary, server, release, source=tested.source, version=str(server.value)
    )


def _minor(version: Semver) -> tuple[int, int]:
    return version.major, version.minor


@rule("ofed-driver-tag")
def driver_tag(site: Site, catalog: Catalog) -> Iterator[Result]:
    for cluster in site.kubernetes:
        for tag in (cluster.driver_tag, *cluster.more_driver_tags):
            # A policy that outlived its operator loads no driver.
            if not isinstance(tag, Absent) and not isinstance(cluster.network_operator, Absent):
                yield _shipped(cluster, tag, catalog)


def _shipped(cluster: Kubernetes, tag: Value[str], catalog: Catalog) -> Result:
    release = cluster.network_operator
    question = "Cannot tell whether the Network Operator ships this DOCA-OFED driver."
    if not isinstance(tag, Known) or not isinstance(release, Known):
        return unknown(cluster, question, first_unread(tag, release) or tag)
    title = f"Network Operator {release.value}"
    shipped = catalog.shipped_drivers(release.value)
    if shipped is None:
        summary = f"The driver is {tag.value}. Which drivers {title} ships is not confirmed."
        return not_confirmed(cluster, summary, tag, release)
    if shipped.include(tag.value):
        summary = f"{title} ships the driver {tag.value}."
        return passed(cluster, summary, tag, release, source=shipped.source)
    if DriverTag.parse(tag.value) is None:
        lack = to_find_out(f"which driver the image tag {tag.value} holds")
        return unknown(cluster, question, lack, tag)
    listed = listing(shipped.drivers)
    if not shipped.lts_known:
        summary = (
            f"The driver is {tag.value}. {title} ships {listed}; its LTS driver is not confirmed."
        )
        return not_confirmed(cluster, summary, tag, release, source=shipped.source)
    summary = f"The driver is {tag.value}, but {title} ships only {listed}."
    return failed(cluster, summary, tag, release, version=tag.value, source=shipped.source)
