"""The design note, the Kubernetes intake and the qualification plan."""
