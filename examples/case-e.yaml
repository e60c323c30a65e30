# A request to qualify a B3140H in an XE9780 for Spectrum-X, which says no more than that.
servers:
  - name: candidate
    model: XE9780
    adapters: [{model: B3140H}]
