"""What a sweep may send, for the security team to read before the visit."""
