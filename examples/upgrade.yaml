# A planned change, for `check --on BUNDLE`: take every switch of a swept site to 5.18.1.
switches:
  - {name: "*", nos: 5.18.1}
