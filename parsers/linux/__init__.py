"""Linux hosts, and the Arm side of a BlueField."""
