"""A quote, or a planned change to a swept site, as a Site."""
