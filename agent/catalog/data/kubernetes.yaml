# The Kubernetes minor versions that each operator release supports.
network_operator:
  "24.7": {oldest: "1.27", newest: "1.30", source: nv-netop, seen: yes}
  "24.10": {oldest: "1.27", newest: "1.30", source: nv-netop, seen: yes}
  "25.1": {oldest: "1.27", newest: "1.31", source: nv-netop, seen: yes}
  "25.4": {oldest: "1.29", newest: "1.32", source: nv-netop, seen: yes}
  "25.7": {oldest: "1.29", newest: "1.33", source: nv-netop, seen: yes}
  "25.10": {oldest: "1.30", newest: "1.34", source: nv-netop, seen: yes}
  "26.1": {oldest: "1.31", newest: "1.35", source: nv-netop, seen: yes}
  "26.4": {oldest: "1.31", newest: "1.35", source: nv-netop, seen: yes}
  "26.7.0":
    oldest: "1.32"
    newest: "1.36"
    source: nv-netop
    drivers: doca3.5.0-26.07-0.7.7.0-0, doca3.2.2-25.10-2.4.1.0-4

gpu_operator:
  "24.9": {oldest: "1.24", newest: "1.31", source: nv-gpuop, seen: yes}
  "25.3.0": {oldest: "1.29", newest: "1.32", source: nv-gpuop, seen: yes}
  "25.3.1+": {oldest: "1.29", newest: "1.33", source: nv-gpuop, seen: yes}
  "25.10": {oldest: "1.30", newest: "1.35", source: nv-gpuop, seen: yes}
  "26.3.0": {oldest: "1.32", newest: "1.35", source: nv-gpuop, seen: yes}
  "26.3.1": {oldest: "1.32", newest: "1.35", source: nv-gpuop, seen: yes}
  "26.3.2+": {oldest: "1.32", newest: "1.36", source: nv-gpuop, seen: yes}
  "26.7": {oldest: "1.33", newest: "1.37", source: nv-gpuop}
