"""Packs the hook's derivcheck as a wheel, so that pre-commit fetches it while it installs hooks.

That is the only time at which pre-commit.ci gives a hook the network.
"""

import base64
import hashlib
import shutil
import subprocess
import zipfile
from pathlib import Path

EXECUTABLE_FILE = 0o100755


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: object = None,
) -> str:
    hook = [shutil.which("bash") or "bash", "integrations/install/hook", "--version"]
    version = subprocess.check_output(hook, text=True).split()[-1]
    (binary,) = Path("target/hook/bin").glob("derivcheck*")
    name = f"derivcheck-{version}"
    files = {
        f"{name}.data/scripts/{binary.name}": binary.read_bytes(),
        f"{name}.dist-info/METADATA": (
            f"Metadata-Version: 2.1\nName: derivcheck\nVersion: {version}\n".encode()
        ),
        f"{name}.dist-info/WHEEL": (
            b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n"
        ),
    }
    record = f"{name}.dist-info/RECORD"
    rows = [
        f"{path},sha256={digest(data)},{len(data)}\n" for path, data in files.items()
    ]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()

    wheel = f"{name}-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel), "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = EXECUTABLE_FILE << 16
            archive.writestr(entry, data)
    return wheel


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
