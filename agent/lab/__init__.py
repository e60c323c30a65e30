"""An SSH and Redfish server that replays fixtures and bundles."""
