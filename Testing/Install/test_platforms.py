"""Every requirement has a wheel for each system, on Slicer's Python.

pip reads markers such as `sys_platform` for the system that it runs on, so uv lists what the other system needs, and
pip then finds a wheel for each.
"""

import subprocess
import sys

import pytest

from RadiomicsAssistLib.worker.packages import requirements

# uv's name for it, and pip's tags.
SYSTEMS = {
    "windows": ("x86_64-pc-windows-msvc", ["win_amd64"]),
    "macos-arm": ("aarch64-apple-darwin", ["macosx_14_0_arm64"]),
    "macos-intel": ("x86_64-apple-darwin", ["macosx_14_0_x86_64"]),
    "linux": ("x86_64-manylinux_2_28", ["manylinux2014_x86_64", *(f"manylinux_2_{n}_x86_64" for n in range(17, 29))]),
}
PYTHON = ["--python-version", "3.12", "--only-binary", ":all:"]


def resolved(system, wanted):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-header", "--no-annotate", "--system-certs"]
    command += ["--python-platform", SYSTEMS[system][0], "--prerelease", "disallow", *PYTHON]
    return subprocess.run(command, input="\n".join(wanted), capture_output=True, text=True)


@pytest.fixture(autouse=True)
def _macos_14(monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_requirement_has_a_wheel(system, tmp_path):
    # PyPI's PyTorch for Linux is the CUDA build, which set-up avoids. For Intel Macs it ended with 2.2.
    deep = requirements("deep") if system in ("windows", "macos-arm") else []
    listing = resolved(system, [*requirements(), *requirements("cluster"), *deep])
    assert listing.returncode == 0, listing.stderr
    pins = listing.stdout.split()
    assert not [pin for pin in pins if pin.startswith(("nvidia", "cuda"))]
    tags = [f"--platform={tag}" for tag in SYSTEMS[system][1]]
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", tmp_path, *PYTHON, *tags]
    subprocess.run([*command, *pins], check=True)
    wheels = list(tmp_path.glob("*.whl"))
    assert len(wheels) == len(pins)
    print(f"{system}: {len(wheels)} wheels, {sum(wheel.stat().st_size for wheel in wheels) / 1e6:.0f} MB")
