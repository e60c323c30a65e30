"""The bundle: write, open, verify, sign, redact, merge; transcripts."""
