# Dell's own design: SN5600s for the fabric and the front ends, an S5232F-ON pair for the back end.
switches:
  - {name: fabric, model: SN5600, count: 3, nos: 5.18.1}
  - {name: backend, model: S5232F-ON, count: 2}
clusters:
  - name: data
    nodes: [{model: F710, count: 4, front_end: 100, back_end: 100}]
    back_end_switches: backend
    front_end_switches: fabric
servers:
  - name: gpu
    model: XE9780
    count: 4
    gpu: B300
    switches: fabric
    doca_host: 3.5.0-082
    adapters: [{model: ConnectX-8, count: 8, role: east-west, firmware: 40.50.1002}]
