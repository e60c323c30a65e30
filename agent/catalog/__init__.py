"""Vendor facts as data, and overlays."""
