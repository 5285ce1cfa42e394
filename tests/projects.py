"""A user's project on disk: its files, its git repository, and the packages that pip installs."""

import base64
import hashlib
import subprocess
import sys
import zipfile
from pathlib import Path


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def commit(folder):
    """Commit all that is in the folder, and return the commit's id."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ("init", "add .", "commit --no-gpg-sign --allow-empty -m Work", "rev-parse HEAD"):
        done = subprocess.run([*git, *words.split()], cwd=folder, capture_output=True, check=True)
    return done.stdout.decode().strip()


def pip_install(target, name, version, files, *options):
    """Build a wheel of these files, and have pip install it with `--target`."""
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    rows = [f"{path},sha256={_digest(text)},{len(text)}\n" for path, text in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"])
    with zipfile.ZipFile(wheel := f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-cache-dir"]
    subprocess.run([*pip, "--target", target, *options, wheel], capture_output=True, check=True)


def _digest(text):
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
