# In report order. Isolation comes first.
rules:
  backend-isolation:
    checks: back-end isolation
    title: The PowerScale back end has its switches to itself
    fault: A PowerScale back-end switch carries other traffic
    area: support
    topic: isolation
    severity: blocker
    verdict: unsupported
    fails_when: >-
      A back-end switch carries anything besides one cluster's back-end ports, that cluster's other
      back-end switches and its own management port.
    remedy: >-
      Give the back end a switch pair of its own from Dell's list, such as two S5232F-ON at 100 GbE,
      and keep everything else off it. No decision can waive this.
    owner: dell-storage
    source: dell-h16346
  backend-25g-exclusion:
    checks: the 25 GbE back-end exclusion
    title: No excluded node pairs a 100 GbE front end with a 25 GbE back end
    fault: A node pairs a 100 GbE front end with a 25 GbE back end
    area: support
    topic: back-end speed
    severity: blocker
    verdict: unsupported
    fails_when: An F910, F710, F210, F200, P100 or B100 has a 100 GbE front end and a 25 GbE back end.
    remedy: Move the back end to 100 GbE.
    owner: dell-storage
    source: dell-h16346
  backend-all-performance:
    checks: the back-end speed of performance nodes
    title: A cluster of performance nodes has a fast back end
    fault: The back end is too slow for a cluster of performance nodes
    area: support
    topic: back-end speed
    severity: blocker
    verdict: unsupported
    fails_when: Every node is a performance node, and the back end runs at 10 or 25 GbE.
    remedy: Move the back end to 100/40 GbE.
    owner: dell-storage
    source: dell-h16346
  backend-card:
    checks: the nodes' back-end cards
    title: Each node has a back-end card for its speed
    fault: A node has no back-end card for its speed
    area: support
    topic: back-end speed
    severity: blocker
    verdict: unsupported
    fails_when: Dell lists no back-end card at that speed for the node's model.
    remedy: Choose a speed for which the model has a card. The transceiver or cable sets it.
    owner: dell-storage
    source: dell-h16346
  backend-switch-speed:
    checks: the back-end switch's speed
    title: The back-end switch is supported at the nodes' speed
    fault: The back-end switch is not supported at the nodes' speed
    area: support
    topic: back-end speed
    severity: blocker
    verdict: unsupported
    fails_when: The back end's speed is not among those that Dell supports on that switch.
    remedy: Change the speed, or choose a listed switch that is supported at it.
    owner: dell-storage
    source: dell-h16346
  backend-switch-model:
    checks: the back-end switch's model
    title: The back-end switch is on Dell's list
    fault: The back-end switch is not on Dell's list
    area: support
    topic: switch
    severity: blocker
    verdict: unsupported
    fails_when: The switch's model is not in Dell's table of back-end switches.
    remedy: Use a listed switch that Dell provides and manages, such as the S5232F-ON.
    owner: dell-storage
    source: dell-h16346
  backend-switch-eol:
    checks: the back-end switch's end of life
    title: The back-end switch has not reached its end of life
    fault: The back-end switch has reached its end of life
    area: support
    topic: switch
    severity: warning
    fails_when: The switch is listed, with an end-of-life date that has passed.
    remedy: Plan its replacement with Dell. Until then, it may stay.
    owner: dell-storage
    source: dell-h16346
  backend-nos-pin:
    checks: the back-end switch's release
    title: An SN5600 back end runs the release that Dell qualified
    fault: The back-end switch does not run the release that Dell qualified
    area: support
    topic: version pin
    severity: blocker
    verdict: unqualified
    decision_names: version, pin, role
    fails_when: An SN5600 serves the back end on anything but Cumulus Linux 5.9.1.
    remedy: >-
      Run the qualified release on the back end, or ask the Dell account team to re-qualify through the
      ETC program. Neither a support case nor NVIDIA can change which release is qualified.
    owner: dell-etc
    source: dell-h16346
  pin-conflict:
    checks: switches shared by fabric and back end
    title: No switch serves both the AI fabric and the back end
    fault: One switch serves both the AI fabric and the PowerScale back end
    area: support
    topic: version pin
    severity: blocker
    verdict: unqualified
    decision_names: version, pin, role
    fails_when: One switch has both roles, and Dell and NVIDIA each require a different release.
    remedy: >-
      Add switches, so that each role has its own pair. The only other ways out are re-qualification
      through Dell's ETC program and a recorded customer decision; neither waives isolation.
    owner: dell-etc
    source: dell-h16346
  backend-subnets:
    checks: the internal subnets
    title: int-a, int-b and failover are distinct IPv4 subnets
    fault: The cluster's internal networks overlap, or are not IPv4
    area: support
    topic: addressing
    severity: blocker
    verdict: unsupported
    fails_when: One of the three is not IPv4, or two of them overlap.
    remedy: Have Dell readdress the internal networks, each on an IPv4 subnet of its own.
    owner: dell-storage
    source: dell-h16346
  backend-mixed-media:
    checks: the back-end medium
    title: A cluster's back end has one medium
    fault: The cluster mixes Ethernet and InfiniBand back ends
    area: support
    topic: addressing
    severity: blocker
    verdict: unsupported
    fails_when: Some of a cluster's nodes have an Ethernet back end and others InfiniBand.
    remedy: Put every node on the same medium, or make two clusters.
    owner: dell-storage
    source: dell-h16346
  backend-redundancy:
    checks: back-end redundancy
    title: int-a and int-b are on separate switches
    fault: The back end depends on one switch
    area: support
    topic: addressing
    severity: warning
    fails_when: >-
      The cluster has no int-b, int-b is on a switch that also has int-a, or a node's int-a or int-b
      link is down.
    remedy: Cable int-b to a second back-end switch.
    owner: dell-storage
    source: dell-h16346
  backend-aggregation:
    checks: link aggregation on the back end
    title: No back-end port is in a link aggregation
    fault: A node's back-end port is in a link aggregation
    area: support
    topic: addressing
    severity: warning
    fails_when: A node's int-a or int-b port is a member of a lagg interface.
    remedy: >-
      Ask Dell support to take the back-end ports out of the lagg. As it is, the node can split from
      the cluster.
    owner: dell-storage
    source: dell-kb-000168838
    seen: yes
  backend-breakout:
    checks: breakout cables
    title: No new node needs a breakout cable to join a faster back end
    fault: A mixed cluster needs breakout cables
    area: support
    topic: cabling
    severity: note
    fails_when: A proposal puts 10 or 25 GbE nodes on a back end whose other nodes are faster.
    remedy: Dell allows this. Make sure that the quote has the cables, for int-a and for int-b.
    owner: dell-storage-quote
    source: dell-h16346
  port-capacity:
    checks: port capacity
    title: The switches have the ports and speeds that the proposal needs
    fault: The switches lack the ports or the speed
    area: support
    topic: ports
    severity: blocker
    fails_when: >-
      A proposal puts more links on its switches than they have ports for, breakout cables included,
      or links of a speed that they lack.
    remedy: >-
      Choose switches that have the ports at that speed, or add switches. Leave ports for the links
      between switches, which are not counted here.
    owner: network-team
    source: nv-cumulus-ports
    seen: yes
  role-mismatch:
    checks: the switches' roles
    title: Each switch serves the roles that the inventory declares
    fault: A switch is not cabled as the inventory says
    area: support
    topic: roles
    severity: warning
    fails_when: The cabling shows a fabric or back-end role that is not declared, or the reverse.
    remedy: Correct the inventory, or find out why the cabling differs from the design.
    owner: network-team
    source: ours

  stack-drift:
    checks: the validated versions
    title: Each component is on its validated version
    fault: A component is not on its validated version
    area: versions
    topic: validated stack
    severity: gap
    verdict: unqualified
    decision_names: version, pin
    fails_when: A component of the validated stack runs any other version, older or newer.
    remedy: Install the validated version, or record that the customer stays on this one.
    owner: nvidia
    source: nv-stack
  nos-lifecycle:
    checks: the switch release's end of life
    title: The switch's Cumulus Linux release is still supported, and runs on its model
    fault: The switch's release is past its end of life, or too old for its model
    area: support
    topic: switch release
    severity: warning
    fails_when: >-
      The Cumulus Linux series is past its end of life, or the release is older than the first that
      runs on the model. The second is a blocker in a proposal.
    remedy: Plan a supported release, but change no switch that may carry a PowerScale back end.
    owner: switch-seller
    source: nv-cumulus-support
  bf3-pcie-training:
    checks: the BlueField-3 PCIe training fix
    title: BlueField-3 firmware has the PCIe training fix
    fault: BlueField-3 firmware lacks the PCIe training fix
    area: support
    topic: BlueField
    severity: blocker
    fails_when: >-
      A BlueField-3 runs firmware below 32.46.3048. A blocker in a proposal, or where the Lifecycle
      Log has a PR8 entry for the card; a warning on a card that works.
    risk: >-
      Below firmware 32.46.3048, a BlueField-3 can fail PCIe training, and the Lifecycle Log then
      has a PR8 entry.
    remedy: >-
      In this order: power-cycle the server; update the firmware with its matching BFB; if the card
      is still not detected, ask for a replacement.
    owner: dell-poweredge
    source: dell-kb-000379421
  card-missing:
    checks: missing cards
    title: The host sees all its cards
    fault: The host does not see all its cards
    area: support
    topic: BlueField
    severity: warning
    fails_when: >-
      The iDRAC lists an NVIDIA card that matches none of the host's, or the host sees fewer cards
      than most servers of its model here.
    remedy: >-
      Power-cycle the server and check again. Look for a PR8 entry in the Lifecycle Log: a card
      whose PCIe link failed to train does not show in lspci.
    owner: dell-poweredge
    source: ours
  bf3-no-memory:
    checks: the No Memory Found risk
    title: No DPU is on the versions that cause No Memory Found
    fault: A DPU is on the versions that cause No Memory Found
    area: support
    topic: BlueField
    severity: warning
    fails_when: >-
      A BlueField-3 in DPU mode runs 32.40.1000 in a server with iDRAC 7.10.50.00 and CPLD 1.1.5 or
      1.1.7. After a BIOS update the server shows No Memory Found, then reboots itself in about a
      minute.
    risk: >-
      In DPU mode, firmware 32.40.1000 with iDRAC 7.10.50.00 and CPLD 1.1.5 or 1.1.7 gives No Memory
      Found after a BIOS update. NIC mode is not affected.
    remedy: Ask Dell for the CPLD release that fixes this, before the next BIOS update.
    owner: dell-poweredge
    source: dell-kb-000227031
    seen: yes
  power-cycle-pending:
    checks: pending power cycles
    title: Each card runs what is flashed on it
    fault: A card is waiting for a power cycle
    area: support
    topic: BlueField
    severity: warning
    fails_when: A card's flashed firmware or next-boot mode is not the one that runs.
    risk: New firmware, or a new mode, does not run until the server has been without power.
    remedy: >-
      Schedule a full power cycle. A warm reboot is not enough, and leaves a fatal PCIe error in the
      log.
    owner: dell-poweredge
    source: dell-kb-000300192
  bf3-aux-power:
    checks: auxiliary power of DPUs
    title: Each DPU that needs auxiliary power has it
    fault: A DPU has no auxiliary power
    area: support
    topic: BlueField
    severity: blocker
    fails_when: A B3240, B3220, B3210 or B3210E has no 8-pin power cable, so it halts.
    risk: Without auxiliary power from its 8-pin cable, the DPU halts and shows no ports.
    remedy: Fit the 8-pin cable. Ask Dell for the cable kit; its part number is not confirmed.
    owner: card-seller
    source: nv-bf3
  doca-cycle:
    checks: DOCA against firmware and BFB
    title: DOCA-Host is close enough to the firmware and BFB
    fault: DOCA-Host is too far from the cards' firmware or BFB
    area: support
    topic: DOCA
    severity: gap
    fails_when: >-
      They are further apart than the profile allows: one yearly cycle for Level 2, the three years
      of an LTS for Level 1 (doca-ofed).
    remedy: Bring DOCA-Host, the firmware and the BFB to one DOCA release.
    owner: nvidia
    source: nv-doca-policy
  doca-horizon:
    checks: the end of DOCA support for cards
    title: No card is near the end of DOCA's support
    fault: A card is near the end of DOCA's support
    area: support
    topic: DOCA
    severity: note
    fails_when: A host has a ConnectX-4 Lx or ConnectX-5, whose last DOCA release is 3.6.0.
    remedy: Plan to replace these cards, or to hold their hosts at that release.
    owner: nvidia
    source: nv-doca-notes
  adapter-platform:
    checks: the cards' fit to the GPU platform
    title: The east-west card fits the GPU platform
    fault: The east-west card does not fit the GPU platform
    area: support
    topic: platform
    severity: warning
    verdict: unqualified
    fails_when: An HGX B300 host uses a BlueField-3 SuperNIC east-west.
    remedy: >-
      Use ConnectX-8 SuperNICs east-west, as the reference architecture does, and keep BlueField-3
      for north-south.
    owner: nvidia
    source: nv-hgx-ra
  host-os:
    checks: the host operating system
    title: The host's operating system suits its cards
    fault: VMware DSE is planned on a system that cannot run it
    area: support
    topic: platform
    severity: blocker
    verdict: unsupported
    fails_when: >-
      VMware DSE is planned on anything but vSphere 8.0 U3b or later. On other hosts with NVIDIA
      cards, a system that is not among DOCA's host systems that we know is not confirmed, which
      does not set the exit status.
    remedy: Install a vSphere release that runs DSE. Moving a host to DSE takes a reinstall.
    owner: dell-poweredge
    source: dell-kb-000225111
  dse-channel-card:
    checks: cards for VMware DSE
    title: VMware DSE is planned only on a Dell card
    fault: VMware DSE is planned on a card that Dell does not sell
    area: support
    topic: platform
    severity: blocker
    verdict: unsupported
    fails_when: VMware DSE is planned on a card from NVIDIA's channel.
    risk: VMware DSE is unsupported on a card from NVIDIA's channel.
    remedy: >-
      Order the Dell SKU, with vSphere 8.0 U3b or later. Moving a host to DSE takes a reinstall.
    owner: dell-poweredge
    source: dell-kb-000225111

  k8s-window:
    checks: the Kubernetes version range
    title: Kubernetes is in the range that both operators support
    fault: Kubernetes is outside the range that an operator supports
    area: support
    topic: Kubernetes
    severity: gap
    verdict: unqualified
    decision_names: version
    fails_when: The API server's minor version is outside the GPU or Network Operator's range.
    remedy: Move Kubernetes or the operator, so that one minor version lies in both ranges.
    owner: nvidia
    source: nv-netop
  ofed-driver-tag:
    checks: the DOCA-OFED driver tag
    title: The DOCA-OFED driver is one that the Network Operator ships
    fault: The Network Operator does not ship this DOCA-OFED driver
    area: support
    topic: Kubernetes
    severity: gap
    verdict: unqualified
    decision_names: version
    fails_when: The NicClusterPolicy names a driver that this operator release does not ship.
    remedy: Set ofedDriver.version to the release's GA or LTS tag.
    owner: nvidia
    source: nv-netop
  k8s-ready:
    checks: Kubernetes readiness
    title: Kubernetes nodes and the operators' policies are ready
    fault: A Kubernetes node or an operator's policy is not ready
    area: support
    topic: Kubernetes
    severity: warning
    fails_when: >-
      A node or an operator's policy is not ready, the GPU Operator has no policy, or a GPU node that
      is not cordoned offers no GPU.
    remedy: >-
      Read the conditions and events in `kubectl describe`, and the logs of the operators' pods that
      are not running. Save them before anything is restarted.
    owner: platform-team
    source: ours
  operator-dpu-mode:
    checks: DPU mode under the Network Operator
    title: The Network Operator selects no card in DPU mode
    fault: The Network Operator selects a card that is in DPU mode
    area: support
    topic: Kubernetes
    severity: blocker
    verdict: unsupported
    fails_when: A Network Operator policy selects a BlueField-3 that is in DPU mode.
    remedy: >-
      Narrow the selector, or put the card in NIC mode. To keep DPU mode, manage the card with DPF.
    owner: nvidia
    source: nv-netop
  cni-claims-rdma-pf:
    checks: the CNI's use of RDMA interfaces
    title: The primary CNI leaves the RDMA interfaces alone
    fault: The primary CNI uses an RDMA interface
    area: support
    topic: Kubernetes
    severity: warning
    fails_when: >-
      The primary CNI's uplink is also selected by the RDMA or SR-IOV device plugin. RDMA then stops,
      with no error message, when the CNI reconfigures the interface.
    remedy: Give the CNI and the device plugin different interfaces.
    owner: platform-team
    source: nv-netop
  rdma-not-allocatable:
    checks: RDMA resources in Kubernetes
    title: Each node with a selected NIC offers RDMA
    fault: A node offers no RDMA resource
    area: support
    topic: Kubernetes
    severity: warning
    fails_when: >-
      A node has a NIC that a policy selects, and no RDMA resource under Allocatable or in a
      ResourceSlice. Or a GPU node lacks one because a selector matches nothing, or because the
      Network Operator has no policy.
    remedy: Check the device plugin's selectors, and the driver and plugin pods on that node.
    owner: nvidia
    source: nv-netop
  numa-alignment:
    checks: NUMA alignment
    title: Multi-socket GPU nodes align GPU and NIC
    fault: A GPU node does not align GPUs and NICs
    area: support
    topic: Kubernetes
    severity: warning
    fails_when: >-
      A GPU node with several sockets lacks any of: Topology Manager's single-numa-node (or
      restricted with prefer-closest-numa-nodes), pod scope, and CPU Manager static.
    remedy: >-
      Set single-numa-node with pod scope and CPU Manager static, and request the GPU and the NIC in
      one container. If pods then meet TopologyAffinityError, use restricted with
      prefer-closest-numa-nodes or move the NIC; do not turn the policy off.
    owner: platform-team
    source: k8s-topology
