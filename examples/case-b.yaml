# An SN5600 pair is a working 200 GbE back end. Eight GPU servers are to use its spare ports.
switches:
  - {name: backend, model: SN5600, count: 2, nos: 5.9.1}
clusters:
  - name: data
    nodes: [{model: F910, count: 4, front_end: 200, back_end: 200}]
    back_end_switches: backend
servers:
  - name: gpu
    model: XE9780
    count: 8
    gpu: B300
    switches: backend
    adapters: [{model: ConnectX-8, count: 8, role: east-west, firmware: 40.50.1002}]
