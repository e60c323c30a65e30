sources:
  nv-cumulus-monitoring:
    title: "Cumulus Linux User Guide: Monitoring System Hardware; Troubleshooting BGP"
    as_of: "5.15"
    voice: NVIDIA states
  dell-lifecycle-log:
    title: The severity that the iDRAC gives each entry of its Lifecycle Log
    voice: Dell says
  dell-redfish-health:
    title: The health that the iDRAC gives each component over Redfish, and its fault list
    voice: Dell says
  dell-isi-status:
    title: The health fields of OneFS's `isi status`, by the legend that it prints
    voice: Dell says

thresholds:
  recent-log-days:
    value: 14
    why: Many faults get no entry that clears them, so an older one may have been repaired.
    source: ours
  clear-majority:
    value: 2
    why: >-
      The usual value must be on more than half of the like devices, and this many times as common
      as the next. A closer split is more likely a rollout than a mistake.
    source: ours
  rare-optic-share:
    value: 0.1
    why: An optic on a larger share of like ports is taken to be a second qualified part.
    source: ours
  rare-optic-ports:
    value: 8
    why: An optic on more like ports than this is taken to be a second qualified part.
    source: ours

# This list is ours, not from Dell's message reference, and is not complete.
lifecycle_log:
  source: ours
  # Software, licences, jobs, updates and logins; and a lid opened with the power off.
  not_hardware: [SWC, LIC, JCP, RED, SUP, USR, SEC0033]
  # A later message clears a fault if both name the same part, which is the pattern's group.
  clears:
    power-input:
      fault: power input for power supply (\w+) is lost
      recovery: power for power supply (\w+) has been restored|power supply (\w+) is operating normally
    power-supply:
      fault: ^power supply (\w+) (?:failed|is absent)
      recovery: ^power supply (\w+) is operating normally
    power-supply-bay:
      fault: ^power supply (\w+) is absent
      recovery: ^power supply (\w+) is present
    redundancy:
      fault: ^(power suppl|fan)y? redundancy is lost
      recovery: ^the (power suppl|fan)(?:ies|s) are redundant
    range:
      fault: ^(.{1,80}) is (?:(?:less|greater) than the \w+ critical threshold|outside of range)
      recovery: ^(.{1,80}) is within range
    lid:
      fault: ^the chassis is open
      recovery: ^the chassis is closed

rules:
  bgp-sessions:
    checks: BGP sessions
    title: Every BGP session is up
    fault: A BGP session is down or brings no routes
    area: health
    topic: switches
    severity: blocker
    fails_when: >-
      A session is not established, unless it is shut down or waits on an unused port. It is a
      warning if the neighbour never answered and is no listed switch, or if a listed switch gives
      no routes.
    remedy: >-
      Check the link first. If it is up, compare the BGP settings of both ends: the AS number, the
      password and the route policy.
    owner: network-team
    source: nv-cumulus-monitoring
  switch-environment:
    checks: switch power and cooling
    title: Each switch's power and cooling work
    fault: A switch has a power, cooling or system fault
    area: health
    topic: switches
    severity: blocker
    fails_when: >-
      A power supply or fan has failed, or a temperature is critical. It is a warning if one is
      missing or near its limit, if fans blow in opposite directions, or if Cumulus Linux reports
      its own health as not OK.
    remedy: >-
      Check the power cords, since a supply with no power also reads as failed. Check that the
      airflow is free and goes one way. Replace a part that is still faulty.
    owner: switch-seller
    source: nv-cumulus-monitoring
  server-log:
    checks: the Lifecycle Log
    title: The Lifecycle Log shows no recent critical fault
    fault: The Lifecycle Log shows a recent critical fault
    area: health
    topic: servers
    severity: blocker
    fails_when: >-
      One of the newest 200 entries is critical, is about hardware, is recent, and is not cleared
      by a later entry.
    remedy: >-
      Open the entry in the iDRAC, and follow its recommended action. If the fault remains, give
      Dell a SupportAssist collection.
    owner: dell-poweredge
    source: dell-lifecycle-log
  server-health:
    title: The iDRAC rates the server as healthy
    checks: server health
    fault: The iDRAC reports a fault
    area: health
    topic: servers
    severity: blocker
    fails_when: >-
      Over Redfish, the iDRAC rates the server, itself, a processor, a GPU or a network card as
      critical, or lists a critical fault. It is a warning if the rating is only a warning, or if
      no listed fault is about hardware. An iDRAC that is read only by racadm is not judged.
    remedy: >-
      Open the fault in the iDRAC, and follow its recommended action. If it remains, give Dell a
      SupportAssist collection.
    owner: dell-poweredge
    source: dell-redfish-health
  storage-health:
    checks: PowerScale health
    title: The PowerScale cluster and its nodes report OK
    fault: The PowerScale cluster reports a fault
    area: health
    topic: storage
    severity: blocker
    fails_when: >-
      `isi status` shows a node as down, smartfailed or read-only. It is a warning if the cluster
      or a node only needs attention.
    remedy: Run `isi event groups list` on the cluster to see the cause.
    owner: dell-storage
    source: dell-isi-status
  clock-sync:
    checks: clock synchronisation
    title: Each clock is synchronised
    fault: A clock is not synchronised
    area: health
    topic: time
    severity: warning
    fails_when: A host or switch says that its clock follows no time source.
    remedy: >-
      Give the device an NTP or PTP source that it can reach. Until then, the times in its logs may
      not match those of other devices.
    owner: platform-team
    source: ours
  odd-one-out:
    checks: differences between like devices
    title: No device differs from a clear majority of those like it
    fault: A device differs from those like it
    area: health
    topic: consistency
    severity: warning
    fails_when: >-
      Among three or more servers of one model and GPU, or switches of one model and role, a version,
      optic or setting differs from that of a clear majority, and is not already reported as a
      version mismatch.
    remedy: Find out why it differs. If there is no reason, make it the same as the others.
    owner: platform-team
    source: ours
