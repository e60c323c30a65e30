"""An SSH server that replays fixtures and bundles."""
