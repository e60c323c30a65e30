# Raise the version with any change to these files: `verify` compares it.
version: 2026.12.4

sources:
  dell-h16346:
    title: "Dell PowerScale: Ethernet Back-End Network Overview, H16346.8"
    as_of: March 2025
    voice: Dell says
  nv-stack:
    title: NVIDIA Spectrum-X Validated Solution Stack
    as_of: v2.3.1, September 2026
    voice: NVIDIA states
  nv-stack-2.1.2:
    title: NVIDIA Spectrum-X Validated Solution Stack, from third parties' copies
    as_of: v2.1.2, April 2026
    voice: NVIDIA states
  nv-stack-1:
    title: NVIDIA Spectrum-X Validated Solution Stack, from third parties' copies
    as_of: v1.2.0 and v1.3.0
    voice: NVIDIA states
  dell-site-guide:
    title: Dell PowerScale Node Site Preparation and Planning Guide, from a third party's copy
    as_of: February 2026
    voice: Dell says
  nv-cumulus-ports:
    title: "Cumulus Linux User Guide: Switch Port Attributes"
    as_of: "5.15"
    voice: NVIDIA states
  nv-cumulus-support:
    title: Cumulus Linux release versioning and support policy
    voice: NVIDIA states
  nv-cumulus-models:
    title: NVIDIA's list of the minimum Cumulus Linux release for each switch
    voice: NVIDIA states
  dell-19845005:
    title: Dell AI Factory with NVIDIA, Solution ID 19845005.1
    as_of: September 2026
    voice: Dell says
  dell-2-8-9-400:
    title: Dell solution brief, XE9680 AI Factory (pattern 2-8-9-400)
    as_of: September 2026
    voice: Dell says
  dell-sonic:
    title: Dell's announcement of Spectrum-X with Enterprise SONiC
    as_of: September 2026
    voice: Dell says
  nv-doca-policy:
    title: DOCA Dependency Compatibility Policy; DOCA Profiles
    as_of: DOCA 3.5.0
    voice: NVIDIA states
  nv-doca-notes:
    title: DOCA General Support; DOCA 3.5.0 Changes and New Features
    as_of: 2 September 2026
    voice: NVIDIA states
  nv-bf3:
    title: "BlueField-3 User Guide: Specifications; BlueField Modes of Operation"
    as_of: DOCA 3.5.0
    voice: NVIDIA states
  nv-hgx-ra:
    title: NVIDIA HGX AI Factory Enterprise Reference Architecture
    as_of: September 2026
    voice: NVIDIA states
  nv-netop:
    title: NVIDIA Network Operator platform support
    as_of: "26.7"
    voice: NVIDIA states
  nv-netop-releases:
    title: NVIDIA Network Operator release files
    as_of: "26.10"
    voice: NVIDIA states
  nv-gpuop:
    title: NVIDIA GPU Operator platform support
    as_of: "26.7"
    voice: NVIDIA states
  k8s-topology:
    title: "Kubernetes documentation: Topology Manager"
  k8s-docs: {title: Kubernetes documentation}
  nv-cumulus-guide: {title: Cumulus Linux User Guide, voice: NVIDIA states}
  nv-netq-guide: {title: NetQ User Guide, voice: NVIDIA states}
  nv-doca-install: {title: DOCA Installation Guide for Linux, voice: NVIDIA states}
  nv-mlxup: {title: NVIDIA mlxup Firmware Utility User Guide and Release Notes, voice: NVIDIA states}
  nv-nccl-install: {title: NCCL Installation Guide, voice: NVIDIA states}
  nv-netop-guide: {title: NVIDIA Network Operator documentation, voice: NVIDIA states}
  dell-kb-000379421: {title: Dell KB 000379421, as_of: September 2026, voice: Dell says}
  dell-kb-000227031: {title: Dell KB 000227031, as_of: September 2026, voice: Dell says}
  dell-kb-000300192: {title: Dell KB 000300192, as_of: September 2026, voice: Dell says}
  dell-kb-000225111: {title: Dell KB 000225111, as_of: September 2026, voice: Dell says}
  dell-kb-000168838:
    title: Dell KB 000168838, written for OneFS before 9.1
    voice: Dell says
  dell-manuals:
    title: "PowerEdge R7725, R770 and XE9780 service manuals: DPU specifications"
    as_of: September 2026
    voice: Dell says
  ours:
    title: sitesweep's own check; no vendor's document sets it

owners:
  dell-etc: {path: "Dell account team, ETC program", vendor_statement: true}
  dell-storage: {path: Dell storage support}
  dell-storage-quote: {path: Dell storage account team}
  dell-poweredge: {path: Dell PowerEdge support}
  dell-networking: {path: "Dell support, since Dell sold the switch"}
  nvidia: {path: NVIDIA enterprise support}
  switch-seller: {path: "the vendor that sold the switch, Dell or NVIDIA"}
  card-seller: {path: "the vendor that sold the card, Dell or NVIDIA"}
  platform-team: {path: the customer's platform team}
  network-team: {path: the customer's network team}
