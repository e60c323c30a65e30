"""A PowerEdge host, or a BlueField's Arm side. Its commands are in linux_host/, by topic."""

from sitesweep.collectors.linux_host import cards, gpus, listing, ports, software, system
from sitesweep.collectors.platform import Kind, Platform

PLATFORM = Platform(
    name="linux",
    title="Linux host",
    kind=Kind.SERVER,
    reads=(
        *system.READS,
        *listing.READS,
        *ports.READS,
        *cards.READS,
        *software.READS,
        *gpus.READS,
        *system.CASE_READS,
    ),
    typical_s=10,
    read_only=(software.SOME_PACKAGES,),
)
