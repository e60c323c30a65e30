"""Evidence that others supply: logs, pastes, archives, and the output of our script."""
