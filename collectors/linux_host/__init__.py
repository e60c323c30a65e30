"""The commands of a Linux host, by topic."""
