"""What the benchmark commands share: the optimised binary, and a way to call it."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
YARDSTICK = ROOT / "benches" / "greedy_cover.py"

Term = frozenset[int]


class Shape(NamedTuple):
    """Random formulas of t terms over n variables. Several widths share the terms evenly."""

    n: int
    t: int
    widths: list[int]

    @staticmethod
    def parse(text: str) -> "Shape":
        n, t, width, *others = map(int, text.split(","))
        return Shape(n, t, [width, *others])

    def __str__(self) -> str:
        return ",".join(map(str, [self.n, self.t, *self.widths]))


def read_terms(formula: Path) -> set[Term]:
    """The terms of a DIMACS-DNF file, without those that others absorb."""
    lines = [line.split() for line in formula.read_text().splitlines() if line[0].isdigit()]
    terms = {frozenset(map(int, words[:-1])) for words in lines}
    return {term for term in terms if not any(other < term for other in terms)}


def output(*command: object) -> str:
    """What a command prints. If it fails, so does this program."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"error: {' '.join(words)} ended with status {done.returncode}")
    return done.stdout


def python_with(name: str, *requirements: str) -> Path:
    """The interpreter of an environment under target/ that has `requirements` installed."""
    home = ROOT / "target" / f"venv-{name}"
    python = home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not python.exists():
        venv.create(home, with_pip=True)
    output(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)
    return python


def restart_with(name: str, *requirements: str) -> None:
    """Runs this program again in the environment of `python_with`, unless it is there already."""
    if Path(sys.prefix) != ROOT / "target" / f"venv-{name}":
        python = python_with(name, *requirements)
        sys.exit(subprocess.run([python, *sys.argv], check=False).returncode)


class Mdnf:
    """The release build of this checkout, brought up to date, or else the binary at `path`."""

    def __init__(self, path: str | None = None) -> None:
        self.path = path or self.build()

    @staticmethod
    def build() -> str:
        build = ["cargo", "build", "--release", "--quiet", "--package", "mdnf"]
        log = output(*build, "--manifest-path", ROOT / "Cargo.toml", "--message-format=json")
        built = (json.loads(line).get("executable") for line in log.splitlines())
        return str(next(filter(None, built)))

    def run(self, *args: object) -> None:
        output(self.path, *args)

    def report(self, *args: object) -> Any:
        return json.loads(output(self.path, *args, "--json"))

    def plant(self, shape: Shape, seed: int, truth: Path) -> set[Term]:
        """Writes a random formula, and gives its reduced terms."""
        widths = ",".join(map(str, shape.widths))
        size = ["--vars", shape.n, "--terms", shape.t, "--width", widths]
        self.run("generate", *size, "--seed", seed, "-o", truth)
        return read_terms(truth)

    def is_exact(self, truth: Path, found: Path) -> bool:
        return bool(self.report("compare", truth, found)["equivalent"])
