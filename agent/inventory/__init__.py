"""What users list, as endpoints."""
