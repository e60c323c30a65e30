"""Scheduling, progress and resume."""
