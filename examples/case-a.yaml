# Four GPU servers and four F710 on one SN5600 pair, all to run the current stack.
stack: spectrum-x-2.3.1
switches:
  - {name: shared, model: SN5600, count: 2, nos: 5.18.1}
clusters:
  - name: data
    nodes: [{model: F710, count: 4, front_end: 100, back_end: 25}]
    back_end_switches: shared
    front_end_switches: shared
servers:
  - name: gpu
    model: XE9780
    count: 4
    gpu: B300
    switches: shared
    adapters: [{model: ConnectX-8, count: 8, role: east-west, firmware: 40.50.1002}]
