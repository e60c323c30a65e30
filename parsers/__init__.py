"""Device output to facts. No I/O."""
