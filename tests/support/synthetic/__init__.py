"""Synthetic sites: a short description in, consistent transcripts out.

`python -m tests.support.synthetic` writes fixtures/ again.
"""
