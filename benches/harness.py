"""What the benchmark commands share: the optimised binary, and a way to call it."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def output(*command: object) -> str:
    """What a command prints. If it fails, so does this program."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: {' '.join(words)} ended with status {done.returncode}")
    return done.stdout


def python_with(name: str, requirement: str) -> Path:
    """The interpreter of an environment under target/ that has `requirement` installed."""
    home = ROOT / "target" / f"venv-{name}"
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(home, with_pip=True)
    output(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement)
    return python


class Mdnf:
    """The release build of this checkout, brought up to date."""

    def __init__(self) -> None:
        build = ["cargo", "build", "--release", "--quiet", "--package", "mdnf"]
        log = output(*build, "--manifest-path", ROOT / "Cargo.toml", "--message-format=json")
        built = (json.loads(line).get("executable") for line in log.splitlines())
        self.path = next(filter(None, built))

    def run(self, *args: object) -> None:
        output(self.path, *args)

    def report(self, *args: object) -> Any:
        return json.loads(output(self.path, *args, "--json"))

    def is_exact(self, truth: Path, found: Path) -> bool:
        return bool(self.report("compare", truth, found)["equivalent"])
