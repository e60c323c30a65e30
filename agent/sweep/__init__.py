"""Logins, scheduling, progress and resume."""
