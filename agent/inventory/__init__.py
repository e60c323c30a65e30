"""What users list: devices as endpoints, and the planned cables."""
