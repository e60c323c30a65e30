"""What changed between two bundles. What was not read is never taken to be gone."""
