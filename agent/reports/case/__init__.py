"""Support cases: one pack for each owner of a gap."""
