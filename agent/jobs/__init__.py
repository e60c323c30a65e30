"""Whole jobs on a bundle, from its evidence through judging to its seal."""
