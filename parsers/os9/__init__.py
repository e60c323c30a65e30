"""Dell Networking OS9, once FTOS."""
