"""The ways to a device. Everything is sent through a Session, and so past the guard."""
