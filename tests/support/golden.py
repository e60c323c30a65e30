"""Files that the code generates. SITESWEEP_REGOLD=1 writes them again, for you to review."""

import os


def assert_golden(path, text):
    if os.environ.get("SITESWEEP_REGOLD"):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
    assert path.read_text(encoding="utf-8") == text, f"{path.name} is stale: see SITESWEEP_REGOLD"
