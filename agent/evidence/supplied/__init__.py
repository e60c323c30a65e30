"""Evidence from a device that only its owner may touch: the script, and what comes back."""
