"""The allowlist: every command that may be sent, and the transports that send it."""
