# Oldest first. `A or B` is a pin on which the copies that we have disagree.
stacks:
  spectrum-x-1.2.0:
    date: unknown
    source: nv-stack-1
    components:
      switch-nos: 5.11.0
      bluefield-3-firmware: 32.43.1014
      bfb: 2.9.0
      doca-host: 2.9.0

  spectrum-x-1.3.0:
    date: unknown
    source: nv-stack-1
    components:
      switch-nos: 5.12.1
      bluefield-3-firmware: 32.44.1036
      bfb: 2.10.0
      doca-host: 2.10.0

  spectrum-x-2.1.2:
    date: 2026-04
    source: nv-stack-2.1.2
    components:
      switch-nos: 5.16.1
      netq: 5.1.0
      nccl: 2.29.2
      dts: 1.24.3
      network-operator: "26.1"
    by_gpu:
      H200: &hopper
        connectx-7-firmware: 28.48.1000
        bluefield-3-firmware: 32.48.1000
        bfb: 3.3.0
        doca-host: 3.3.0
      H100: *hopper
      B200:
        connectx-7-firmware: 28.48.1120
        bluefield-3-firmware: 32.48.1000
        bfb: 3.3.0
        doca-host: 3.3.0-088814
      GB200:
        connectx-7-firmware: 28.48.1120
        doca-host: 3.3.0-088814
      B300: &blackwell-ultra
        connectx-8-firmware: 40.48.1120
        doca-host: 3.3.0-088814 or 3.3.0-088813
      GB300: *blackwell-ultra

  spectrum-x-2.3.1:
    date: 2026-09
    source: nv-stack
    published_components: 10
    perhaps_pinned: connectx-7
    note: The ConnectX-8 version is NVIDIA's for B300 and GB300; the BlueField-3 version is for H200.
    perhaps_newer:
      netq: NVIDIA ties the earlier architecture 2.2 to NetQ 5.2, so our 5.1.0 is in doubt
    components:
      switch-nos: 5.18.1
      connectx-8-firmware: 40.50.1002
      bluefield-3-firmware: 32.50.1002
      bfb: 3.5.0
      doca-host: 3.5.0-082
      netq: 5.1.0
      nccl: 2.30.7
      dts: 1.26.5

fabric_models: SN, MSN
# Spectrum-4, from nv-cumulus-ecmp.
adaptive_routing_models: SN54, SN56, MSN54, MSN56
gpus: H100, H200, B200, GB200, B300, GB300
# nv-netop names it, on its Spectrum-X page. We lack its pins, so it is no row.
later_stacks: spectrum-x-2.4
