# Six F910 are to reuse the AI pilot's SN5600 pair as a 25 GbE back end.
switches:
  - {name: pilot, model: SN5600, count: 2, nos: 5.18.1, roles: [ai-fabric]}
clusters:
  - name: data
    nodes: [{model: F910, count: 6, front_end: 100, back_end: 25}]
    back_end_switches: pilot
