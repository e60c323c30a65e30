sources:
  nv-cumulus-roce:
    title: "Cumulus Linux User Guide: RDMA over Converged Ethernet"
    as_of: "5.15"
    voice: NVIDIA states
  nv-cumulus-ecmp:
    title: "Cumulus Linux User Guide: Equal Cost Multipath Load Sharing, Adaptive Routing"
    as_of: "5.15"
    voice: NVIDIA states
  nv-netq-roce:
    title: "NetQ User Guide: RoCE validation"
    voice: NVIDIA states
  nv-nic-operator:
    title: NVIDIA NIC Configuration Operator, and its Spectrum-X profile
    as_of: Reference Architecture 2.1
    voice: NVIDIA states

thresholds:
  roce-dscp:
    value: 26
    why: The DSCP of RoCE in the default profile. It is compared where a host sets none.
    source: nv-cumulus-roce
  cnp-dscp:
    value: 48
    why: The DSCP that takes congestion notices to the switch's strict queue.
    source: nv-cumulus-roce
  operator-cnp-dscp:
    value: 4
    why: The operator documents it for congestion notices outside Spectrum-X, so it does not fail.
    source: nv-nic-operator
  roce-discards-a-day:
    value: 100
    why: For one reading. A link that goes down loses a few packets. Under --watch, any rise fails.
    source: ours
  pause-storms-a-day:
    value: 1
    why: A card counts a storm when it has stalled for seconds, which a healthy one never does.
    source: ours
  rdma-retries-a-day:
    value: 1000
    why: For one reading. A job that crashes causes some retries. Under --watch, any rise fails.
    source: ours
  adaptive-routing-least-gbe:
    value: 200
    why: The slowest port of a Spectrum-4 switch that does adaptive routing.
    source: nv-cumulus-ecmp
  adaptive-routing-most-gbe:
    value: 400
    why: The fastest port of a Spectrum-4 switch that does adaptive routing.
    source: nv-cumulus-ecmp
  roce-adaptive-routing-en:
    value: 1
    why: A SuperNIC's ROCE_ADAPTIVE_ROUTING_EN, where the switches have adaptive routing on.
    source: nv-nic-operator
  user-programmable-cc:
    value: 1
    why: A SuperNIC's USER_PROGRAMMABLE_CC in Spectrum-X.
    source: nv-nic-operator
  tx-scheduler-locality-mode:
    value: 2
    why: A SuperNIC's TX_SCHEDULER_LOCALITY_MODE in Spectrum-X.
    source: nv-nic-operator
  roce-cc-steering-ext:
    value: 2
    why: A SuperNIC's ROCE_CC_STEERING_EXT in Spectrum-X.
    source: nv-nic-operator

rules:
  roce-switch:
    checks: RoCE on switches
    title: RoCE is on, and set alike, on the switches of the GPU fabric
    fault: A switch of the GPU fabric has RoCE off, or set differently
    area: health
    topic: RoCE
    severity: blocker
    fails_when: >-
      A switch of the GPU fabric has RoCE off; or its mode, PFC, trust, ECN or DSCP map differs
      from most others'; or it is lossless with no PFC; or a port to another switch has its own
      PFC. It is a warning where RoCE is off everywhere, where two lossless modes differ, and where
      the switch lists an exception.
    remedy: >-
      Give every switch of the GPU fabric the same RoCE settings, with `nv set qos roce`. Do it in a
      maintenance window, since the change can drop packets. Never do it on a PowerScale back-end
      switch.
    owner: network-team
    source: nv-netq-roce
  roce-end-to-end:
    checks: RoCE from host to switch
    title: Each rail's RoCE settings match its switch port
    fault: A card's RoCE settings do not match its switch port
    area: health
    topic: RoCE
    severity: warning
    fails_when: >-
      A rail's card and its switch port have PFC on different priorities. Or, on a lossless fabric:
      one of them does not trust DSCP, they give RoCE different priorities, the card marks RoCE for
      a priority with no PFC, or its congestion notices miss the strict queue.
    remedy: >-
      Correct the end that differs from the rest of the fabric. On a host, set trust and PFC with
      mlnx_qos, and the marking in traffic_class. A reboot loses them and lldpad can overwrite them,
      so set them at every boot. Do not change a PowerScale back-end switch.
    owner: platform-team
    source: nv-nic-operator
  roce-loss:
    checks: RoCE packet loss
    title: The lossless fabric loses no RoCE packets
    fault: RoCE packets are being lost
    area: health
    topic: RoCE
    severity: warning
    fails_when: >-
      On a lossless fabric, a switch port's RoCE discards, or a card's RDMA retries or pause
      storms, rise under --watch, or their total is high for the uptime. Pauses and ECN marks are
      normal.
    remedy: >-
      First fix any RoCE setting or link error that is reported for this path. Then sweep with
      --watch while a job runs, to see if the loss goes on. A job that crashed also causes retries.
    owner: network-team
    source: ours
  adaptive-routing:
    checks: adaptive routing
    title: Adaptive routing is set alike across the GPU fabric
    fault: Adaptive routing is set up on only a part of the GPU fabric
    area: health
    topic: RoCE
    severity: warning
    fails_when: >-
      A fabric uses adaptive routing, but it is off on a Spectrum-4 switch, on one of the ports that
      share a route, or in a SuperNIC's firmware. Or a host lacks a firmware setting or the
      congestion control process of Spectrum-X that most others have.
    remedy: >-
      Set it as on the rest of the fabric, in a maintenance window. On a switch, turn adaptive
      routing on globally and on each port. On a host, set the card with mlxconfig and power-cycle
      the server, or start doca_spcx_cc.
    owner: network-team
    source: nv-cumulus-ecmp
