"""PowerScale OneFS."""
