"""racadm, on an iDRAC or on its host."""
