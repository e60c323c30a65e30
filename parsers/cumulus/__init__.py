"""NVIDIA Cumulus Linux, and NVOS, which answers the same `nv` commands."""
