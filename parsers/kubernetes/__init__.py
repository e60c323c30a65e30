"""kubectl and helm."""
