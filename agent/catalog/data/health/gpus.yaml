sources:
  nv-smi: {title: nvidia-smi's own help and manual, as_of: driver 590, voice: NVIDIA states}
  nv-xid: {title: NVIDIA Xid catalog, voice: NVIDIA states}
  nv-dcgm: {title: NVIDIA DCGM's health watches, voice: NVIDIA states}
  nv-nccl: {title: NCCL troubleshooting guide, voice: NVIDIA states}
  nv-gpuop-manual: {title: NVIDIA GPU Operator manual, voice: NVIDIA states}

thresholds:
  nvlink-crc-errors-a-second:
    value: 100
    why: DCGM's limit for one GPU. A link corrects a few CRC errors by itself.
    source: nv-dcgm
  nvlink-errors-a-day:
    value: 10
    why: >-
      For replay and recovery errors, when there is only a total since boot. Under --watch, any
      rise fails.
    source: ours
  pcie-replays-a-lane-minute:
    value: 1.92
    why: DCGM's limit at PCIe Gen 5. We double it for Gen 6. Healthy GPUs total over 100 replays.
    source: nv-dcgm
  pcie-server-speed:
    value: 32
    why: >-
      In GT/s. Gen 6 GPUs and cards are sold in Gen 5 servers, so a slot at Gen 5 is no fault.
    source: ours
  pcie-fewest-lanes:
    value: 4
    why: A device with fewer lanes manages a GPU baseboard, and carries no job's traffic.
    source: ours

xids:
  off-the-bus:
    numbers: "79"
    severity: blocker
    meaning: The GPU has fallen off the bus.
    remedy: Drain the host and restart it. If the Xid comes back, open a case with Dell.
    source: nv-xid
  reset:
    numbers: 46, 48, 62, 64, 95, 109, 110, 119, 120, 136, 140, 143, 155, 156, 158
    severity: blocker
    meaning: The GPU needs a reset after this error.
    remedy: >-
      Drain the host and reset the GPU, unless that was done after the error. If the Xid comes
      back, open a case with Dell.
    source: nv-xid
  nvlink:
    numbers: 74, 144, 145, 146, 147, 148, 149, 150
    severity: blocker
    meaning: An NVLink had an error.
    remedy: Run nvidia-bug-report.sh, and open a case with Dell. The Xid's text decides the action.
    source: nv-xid
  remap:
    numbers: "63"
    severity: warning
    unless_remap_read: true
    meaning: A memory row was marked, and is remapped at the next GPU reset.
    remedy: Run `nvidia-smi -q`. If a remap is pending, reset the GPU when it is free.
    source: nv-xid
  no-action:
    numbers: 13, 31, 43, 92, 94
    meaning: At most, the application must be started again.
    source: nv-xid

# The GPUs that sit on a baseboard, by their names in nvidia-smi.
nvlink:
  "*A100-SXM*": {links: 12, gb_per_s: 25, source: ours}
  "* H100 80GB HBM3": {links: 18, gb_per_s: 26.562, source: ours}
  "* H200": {links: 18, gb_per_s: 26.562, source: ours}
  # Blackwell's figures are not confirmed, so each is compared with the GPUs beside it.
  "*B[23]00*": {source: ours}

dma_buf: {kernel: "5.12", source: nv-gpuop-manual}

rules:
  gpu-driver-fault:
    checks: the GPU driver
    title: The GPU driver works
    fault: The GPU driver does not work
    area: health
    topic: GPUs
    severity: blocker
    fails_when: nvidia-smi cannot reach the driver, or cannot reach one of the GPUs.
    remedy: >-
      Look for NVRM lines in `dmesg`. If nvidia-smi speaks of a version mismatch, the driver was
      updated while the old one is still loaded: restart the host.
    owner: platform-team
    source: ours
  gpu-xid:
    checks: GPU errors (Xid)
    title: The kernel's log has no Xid that needs action
    fault: A GPU has logged a serious error (Xid)
    area: health
    topic: GPUs
    severity: blocker
    fails_when: The log has an Xid for which NVIDIA asks for a reset, a restart or an NVLink check.
    remedy: Drain the host, and do what the driver asks. If the Xid comes back, open a case with Dell.
    owner: dell-poweredge
    source: nv-xid
  gpu-count:
    checks: the number of GPUs
    title: No GPU is missing
    fault: A GPU is missing
    area: health
    topic: GPUs
    severity: blocker
    fails_when: >-
      The driver lists fewer GPUs than the PCI bus, than the iDRAC does over Redfish, or than
      servers with the same model and GPU.
    remedy: Drain the host and power-cycle it. If the GPU is still missing, open a case with Dell.
    owner: dell-poweredge
    source: ours
  gpu-memory:
    checks: GPU memory
    title: The GPUs' memory has no fault
    fault: A GPU has a memory fault or needs a reset
    area: health
    topic: GPUs
    severity: blocker
    fails_when: >-
      A row remap is pending or has failed, the SRAM threshold is exceeded, there are uncorrectable
      errors since the driver was loaded, or the driver asks for a recovery action.
    remedy: >-
      Drain the host and reset the GPU. After a failed remap or too many SRAM errors, ask Dell to
      replace it.
    owner: dell-poweredge
    source: nv-smi
  gpu-fabric:
    checks: the NVLink fabric
    title: The GPUs have joined their NVLink fabric
    fault: A GPU has not joined its NVLink fabric
    area: health
    topic: GPUs
    severity: blocker
    fails_when: A GPU's fabric state is not Completed, or its status is not Success.
    remedy: Check that NVIDIA Fabric Manager runs, and has the same version as the GPU driver.
    owner: platform-team
    source: nv-gpuop-manual
  gpu-nvlink:
    checks: NVLinks
    title: The NVLinks work
    fault: An NVLink is down, slow or has errors
    area: health
    topic: GPUs
    severity: blocker
    fails_when: >-
      A GPU on a baseboard has an NVLink that is down or slow. Too many NVLink errors are a warning.
    remedy: Drain the host and restart it. If the fault stays, open a case with Dell.
    owner: dell-poweredge
    source: ours
  gpu-throttle:
    checks: GPU throttling
    title: No GPU is slowed down by heat or the power brake
    fault: A GPU is slowed down by heat or power
    area: health
    topic: GPUs
    severity: blocker
    fails_when: A hardware slowdown, the power brake or a thermal slowdown is active.
    remedy: Check the server's power supplies, fans and inlet temperature in the iDRAC.
    owner: dell-poweredge
    source: nv-smi
  pcie-link:
    checks: PCIe links
    title: GPUs and cards have their full PCIe speed and width
    fault: A PCIe link is slow or has errors
    area: health
    topic: PCIe
    severity: blocker
    fails_when: >-
      A link on the way to a GPU or card runs below what that device can do. A slot that can do no
      more is a warning, and so are too many replays on a GPU's link.
    remedy: >-
      Check that the slot has the speed and width that the device needs. If it has, power the
      server off and reseat the device and its riser, or open a case with Dell.
    owner: dell-poweredge
    source: ours
  pcie-acs:
    checks: PCIe ACS
    title: ACS is off between the GPUs and their cards
    fault: ACS slows down traffic between a GPU and its card
    area: health
    topic: PCIe
    severity: warning
    fails_when: A PCI bridge between a GPU and its nearest card shows SrcValid+, on bare metal.
    remedy: >-
      Turn ACS off on these bridges, unless the host passes its devices to virtual machines, which
      need it.
    owner: platform-team
    source: nv-nccl
  gpudirect:
    checks: GPUDirect RDMA
    title: The drivers allow GPUDirect RDMA
    fault: The drivers do not allow GPUDirect RDMA
    area: health
    topic: PCIe
    severity: warning
    fails_when: >-
      A host with GPUs and cards has neither nvidia_peermem nor what DMA-BUF needs: the open GPU
      driver and a recent kernel.
    remedy: Install the open GPU driver on a recent kernel, or load nvidia_peermem.
    owner: platform-team
    source: nv-gpuop-manual
