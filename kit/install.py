"""Install sitesweep from this kit, with no network: python install.py [FOLDER]"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

KIT = Path(__file__).resolve().parent


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file meets any Python
        sys.exit("sitesweep needs Python 3.11 or later")
    _check_sums()
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "sitesweep-env").resolve()
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    # The kit brings its own pip, since some systems ship Python without one.
    venv.create(folder, symlinks=os.name != "nt")
    [pip] = KIT.glob("wheels/pip-*.whl")
    [project] = KIT.glob("wheels/sitesweep-*.whl")
    install = ["install", "--isolated", "--quiet", "--no-index", "--find-links", str(pip.parent)]
    if subprocess.call([str(programs / "python"), str(pip / "pip"), *install, str(project)]):
        sys.exit(
            "The install failed. README.txt lists the systems and Pythons that this kit is for."
        )
    command = programs / "sitesweep"
    # PowerShell and cmd quote a program's path differently. Both run a relative one as it is.
    shown = command.relative_to(Path.cwd()) if command.is_relative_to(Path.cwd()) else command
    print(f"Installed. Try: {shown} rehearse\nThe manual starts at {KIT / 'README.md'}")


def _check_sums() -> None:
    for line in (KIT / "SHA256SUMS").read_text("utf-8").splitlines():
        digest, name = line.split("  ", 1)
        path = KIT / name
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != digest:
            sys.exit(f"{name} is missing or damaged; copy the kit again")


if __name__ == "__main__":
    main()
