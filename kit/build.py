"""Build a kit that installs with no index: the manual, and every wheel for each system."""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


def _manylinux(machine: str) -> list[str]:
    """Up to glibc 2.28, which is RHEL 8's."""
    return [f"manylinux_2_{n}_{machine}" for n in range(28, 4, -1)] + [f"manylinux2014_{machine}"]


SYSTEMS = {
    "linux-x86_64": ("linux", _manylinux("x86_64")),
    "linux-aarch64": ("linux", _manylinux("aarch64")),
    "macos-arm64": ("darwin", list(tags.mac_platforms((13, 0), "arm64"))),
    "windows-x86_64": ("win32", ["win_amd64"]),
}

Wheel = tuple[str, str]
"""Its address and its SHA-256."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to put sitesweep-kit.zip")
    parser.add_argument("--uv", default="uv")
    parser.add_argument("--system", action="append", choices=SYSTEMS, help="default: all")
    parser.add_argument("--python", action="append", choices=PYTHONS, help="default: all")
    arguments = parser.parse_args()
    targets = [(s, p) for s in arguments.system or SYSTEMS for p in arguments.python or PYTHONS]
    with tempfile.TemporaryDirectory() as scratch:
        kit = Path(scratch, "sitesweep-kit")
        _fill(kit, arguments.uv, targets)
        archive = shutil.make_archive(str(arguments.folder / kit.name), "zip", scratch)
    print(f"{archive}\nSHA-256: {_sha256(Path(archive).read_bytes())}")


def _fill(kit: Path, uv: str, targets: list[tuple[str, str]]) -> None:
    wheels = kit / "wheels"
    # By way of an sdist, so that nothing stale in build/ reaches the wheel.
    subprocess.run([uv, "build", "-q", "--no-create-gitignore", "-o", wheels, ROOT], check=True)
    next(wheels.glob("*.tar.gz")).unlink()
    export = [uv, "export", "-q", "--locked", "--no-dev", "--group", "kit", "--no-emit-project"]
    locked = subprocess.check_output([*export, "--format", "pylock.toml", "--project", str(ROOT)])
    packages = tomllib.loads(locked.decode())["packages"]
    wanted = {wheel for target in targets for wheel in _wheels_for(packages, *target)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda wheel: _download(wheel, wheels), wanted))
    shutil.copy(ROOT / "kit" / "install.py", kit)
    # Laid out as in the project, so that the manual's links and commands work.
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, kit)
    for name in ("docs", "examples"):
        shutil.copytree(ROOT / name, kit / name)
    listed = "".join(f"  {system}, Python {python}\n" for system, python in targets)
    (kit / "README.txt").write_bytes((ROOT / "kit" / "README.txt").read_bytes() + listed.encode())
    (kit / "LICENCES.txt").write_text(_licences(wheels), encoding="utf-8")
    files = sorted(path for path in kit.rglob("*") if path.is_file())
    sums = (f"{_sha256(p.read_bytes())}  {p.relative_to(kit).as_posix()}\n" for p in files)
    (kit / "SHA256SUMS").write_bytes("".join(sums).encode())


def _wheels_for(packages: list[dict[str, Any]], system: str, python: str) -> list[Wheel]:
    platform, platforms = SYSTEMS[system]
    version = tuple(map(int, python.split(".")))
    abi = f"cp{python.replace('.', '')}"
    fitting = [
        *tags.cpython_tags(version, [abi], platforms),
        *tags.compatible_tags(version, abi, platforms),
    ]
    environment = {
        "sys_platform": platform,
        "python_version": python,
        "python_full_version": f"{python}.0",
    }
    chosen = []
    for package in packages:
        if "marker" in package and not Marker(package["marker"]).evaluate(environment):
            continue
        by_tag = {
            tag: w for w in package["wheels"] for tag in parse_wheel_filename(_name(w["url"]))[3]
        }
        wheel = next((by_tag[tag] for tag in fitting if tag in by_tag), None)
        if wheel is None:
            sys.exit(
                f"{package['name']} {package['version']} has no wheel for {system}, Python {python}"
            )
        chosen.append((wheel["url"], wheel["hashes"]["sha256"]))
    return chosen


def _download(wheel: Wheel, folder: Path) -> None:
    url, digest = wheel
    with urlopen(url, timeout=180) as response:
        data = response.read()
    if _sha256(data) != digest:
        sys.exit(f"{_name(url)} does not match its hash in uv.lock")
    (folder / _name(url)).write_bytes(data)


def _licences(wheels: Path) -> str:
    lines = {}
    for path in sorted(wheels.glob("*.whl")):
        with zipfile.ZipFile(path) as wheel:
            name = min((n for n in wheel.namelist() if n.endswith(".dist-info/METADATA")), key=len)
            about = message_from_bytes(wheel.read(name))
        classifiers = (
            c for c in about.get_all("Classifier", []) if re.match("License :: .* :: ", c)
        )
        licence = (
            about["License-Expression"]
            or ", ".join(classifier.rpartition(" :: ")[2] for classifier in classifiers)
            or (about["License"] or "see the wheel").splitlines()[0]
        )
        lines[about["Name"].lower()] = f"{about['Name']} {about['Version']}: {licence}\n"
    listed = "".join(lines[name] for name in sorted(lines))
    return f"Each wheel holds the full text of its licence.\n\n{listed}"


def _name(url: str) -> str:
    return url.rpartition("/")[2]


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


if __name__ == "__main__":
    main()
