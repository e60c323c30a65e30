# What the documents say besides the rules, in our words.
statements:
  sn5600-program:
    text: >-
      an SN5600 back end is available only through the ETC program, and is configured by hand
    source: dell-h16346
  dell-split:
    text: >-
      its AI Factory design has three SN5600 for the fabric and two S5232F-ON at 100 GbE for the
      storage back end
    source: dell-19845005
  primary-cni:
    text: >-
      the platform keeps the primary CNI that it ships; the Network Operator adds Multus and a
      device plugin for the fast path
    source: nv-netop
  operator-or-dpf:
    text: the Network Operator manages BlueField-3 in NIC mode only; DPU mode is managed by DPF
    source: nv-netop
  sos-report:
    text: kubectl netop-sosreport --verbose --log-lines 10000
    source: nv-netop
  converged-design:
    text: >-
      its XE9680 design is converged: two SN5610 carry one network for servers of eight H200 GPUs,
      with four R670 for management and one SN2201 out-of-band
    source: dell-2-8-9-400
  host-systems:
    text: the host systems are Ubuntu 22.04 and 24.04, and RHEL 9 and 10
    source: nv-doca-notes
  bfb-system:
    text: BFB 3.5.0 defaults to Ubuntu 24.04 with 64k pages, while the notes for HBN name 22.04
    source: nv-doca-notes
