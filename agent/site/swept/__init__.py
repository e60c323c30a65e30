"""What was read from devices, as the Site's devices."""
