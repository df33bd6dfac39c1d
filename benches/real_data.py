#!/usr/bin/env python3
"""Compares `mdnf learn` at its defaults with Weka's JRip at its defaults, on public data.

FOLDER holds tables/ (UCI: tic-tac-toe.arff, mushroom.arff, kr.vs.kp.arff, vote.arff,
adult-{train,test}.csv.gz, monks-{1,3}.{train,test}), circuits/ (IWLS 2020:
exNN.{train,test}.pla.gz), pla/ (Espresso examples) and dnf/ (DIMACS-DNF).
JRip needs Java and Weka: on Debian, `apt-get install weka`. pandas is installed under target/.

Size is rules + conditions of the model learned from all training rows, without JRip's default
rule. Both learning clocks run from parsed input to the finished model. Fails if a goal is missed.
"""

import argparse
import gzip
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from harness import Mdnf, output, restart_with

FOLDS = 10
REQUIRED_SPEEDUP = 10
# The least accuracy in percent, and the largest size.
GOALS = {
    "tic-tac-toe": (100.0, 32),
    "mushroom": (100.0, 18),
    "kr.vs.kp": (99.3, None),
    "vote": (95.4, None),
    "adult": (85.0, 100),
    "monks-1": (100.0, None),
    "monks-3": (97.0, None),
}

Rows = list[list[str]]


class Result(NamedTuple):
    accuracy: float
    size: int
    seconds: float

    def __str__(self) -> str:
        return f"{self.accuracy:7.2f} {self.size:5} {self.seconds:8.3f}"


class Bench:
    def __init__(self, data: Path, scratch: Path, weka: Path) -> None:
        self.data, self.scratch, self.weka, self.mdnf = data, scratch, weka, Mdnf()
        self.misses: list[str] = []

    def require(self, holds: bool, goal: str) -> None:
        if not holds:
            self.misses.append(goal)

    def ours(self, train: Path, test: Path | None) -> Result:
        model = self.scratch / "model.json"
        folds = [] if test else ["--cv", FOLDS]
        run = self.mdnf.report("learn", "--quiet", train, "-o", model, *folds)
        score = self.mdnf.report("score", "--quiet", model, test) if test else run["cv"]
        timed = run if test else self.mdnf.report("learn", "--quiet", train)
        size = run["terms"] + run["literals"]
        return Result(100 * score["accuracy"], size, timed["seconds"]["learn"])

    def jrip(self, train: Path, test: Path | None) -> Result:
        trial = ["-T", test] if test else ["-x", FOLDS]
        text = output("java", "-cp", self.weka, "weka.classifiers.rules.JRip", "-t", train, *trial)
        accuracy = re.findall(r"Correctly Classified Instances\s+\d+\s+([\d.]+)", text)[-1]
        seconds = re.findall(r"Time taken to build model: ([\d.]+)", text)[0]
        rules = [line.split("=>")[0] for line in text.splitlines() if ") => " in line]
        size = sum(1 + rule.count("(") for rule in rules)
        return Result(float(accuracy), size, float(seconds))

    def compare(self, name: str, ours: Result, jrip: Result) -> None:
        speedup = jrip.seconds / ours.seconds
        print(f"{name:12} {ours}   {jrip} {speedup:8.1f}", flush=True)
        self.require(speedup >= REQUIRED_SPEEDUP, f"{name}: {REQUIRED_SPEEDUP} times JRip's speed")

    def save(self, parts: list[Rows], numeric: set[int]) -> Iterator[Path]:
        """Writes the training and the test rows as CSV and as ARFF. The label comes last."""
        columns = list(zip(*parts[0], *parts[1], strict=True))
        names = [f"a{place}" for place in range(1, len(columns))] + ["class"]
        head = ["@relation data"]
        for place, (name, cells) in enumerate(zip(names, columns, strict=True)):
            values = "{" + ",".join(sorted(set(cells) - {"?"})) + "}"
            head.append(f"@attribute {name} {'numeric' if place in numeric else values}")
        for suffix, top in [("csv", [",".join(names)]), ("arff", [*head, "@data"])]:
            for part, rows in zip(["train", "test"], parts, strict=True):
                path = self.scratch / f"{part}.{suffix}"
                path.write_text("\n".join([*top, *map(",".join, rows)]) + "\n")
                yield path

    def table(self, name: str) -> tuple[Result, Result]:
        folder = self.data / "tables"
        if name == "adult":
            files = [folder / f"adult-{part}.csv.gz" for part in ["train", "test"]]
            parts = [[row.rstrip(".").split(", ") for row in lines(file)] for file in files]
            numeric = {place for place, cell in enumerate(parts[0][0]) if cell.isdigit()}
        elif name.startswith("monks"):
            files = [folder / f"{name}.{part}" for part in ["train", "test"]]
            split = [[row.split() for row in lines(file)] for file in files]
            parts = [[[*row[1:], row[0]] for row in rows if row[0].isdigit()] for rows in split]
            parts, numeric = [[row[:-2] + row[-1:] for row in rows] for rows in parts], set()
        else:
            return self.ours(folder / f"{name}.arff", None), self.jrip(
                folder / f"{name}.arff", None
            )
        train, test, *arff = self.save(parts, numeric)
        return self.ours(train, test), self.jrip(*arff)

    def tables(self) -> None:
        for name, (accuracy, size) in GOALS.items():
            ours, jrip = self.table(name)
            self.compare(name, ours, jrip)
            self.require(round(ours.accuracy, 1) >= accuracy, f"{name}: {accuracy}%")
            self.require(size is None or ours.size <= size, f"{name}: size {size}")

    def circuits(self) -> None:
        results = []
        for train in sorted((self.data / "circuits").glob("*.train.pla.gz")):
            name, test = train.name.split(".")[0], Path(str(train).replace(".train.", ".test."))
            cubes = [[row for row in lines(file) if row[0] in "01"] for file in [train, test]]
            parts = [[list(row.replace(" ", "")) for row in rows] for rows in cubes]
            _, _, *arff = self.save(parts, set())
            ours, jrip = self.ours(train, test), self.jrip(*arff)
            self.compare(name, ours, jrip)
            self.require(ours.accuracy >= jrip.accuracy - 0.5, f"{name}: within 0.5 of JRip")
            results.append((ours.accuracy, jrip.accuracy))
        our_mean, their_mean = map(mean, zip(*results, strict=True))
        print(f"Mean accuracy on circuits: {our_mean:.2f}, against JRip's {their_mean:.2f}")
        self.require(our_mean >= their_mean + 1, "circuits: a point above JRip")

    def wide(self) -> None:
        import numpy as np
        import pandas as pd

        rows, random = 3000, np.random.default_rng(1)
        kinds: list[Callable[[], Any]] = [
            lambda: random.normal(50, 15, rows).round(2),
            lambda: random.choice(["red", "green", "blue", "grey", "pink"], rows),
            lambda: random.integers(0, 2, rows),
            lambda: np.where(random.random(rows) < 0.05, np.nan, random.integers(0, 100, rows)),
        ]
        cells = {f"c{place}": kinds[place % 4]() for place in range(1000)}
        label = (cells["c0"] >= 60) & (cells["c1"] != "red") | (cells["c2"] == 1) & (
            cells["c3"] < 30
        )
        path = self.scratch / "wide.csv"
        pd.DataFrame({**cells, "y": label}).to_csv(path, index=False)
        start = time.perf_counter()
        run = self.mdnf.report("learn", path)
        seconds = time.perf_counter() - start
        found = f"{run['terms']} terms (2 planted), error {run['train_error']:.4f}"
        print(f"3,000 x 1,000 mixed columns: {seconds:.2f} s in all, {found}")
        self.require(seconds < 2, "mixed columns: under 2 s")

    def reading(self) -> None:
        import pandas as pd

        formula, path = self.scratch / "f.dnf", self.scratch / "large.csv"
        self.mdnf.run("generate", "--vars", 64, "--terms", 16, "-o", formula)
        self.mdnf.run("sample", formula, "--rows", 500_000, "-o", path)
        ours = min(self.mdnf.report("learn", path)["seconds"]["read"] for _ in range(3))
        theirs = []
        for dtype in ["uint8", None, "uint8"]:
            start = time.perf_counter()
            pd.read_csv(path, dtype=dtype, na_filter=False)
            theirs.append(time.perf_counter() - start)
        print(f"Reading 500,000 x 65 bits: {ours:.3f} s, against pandas's {min(theirs):.3f} s")
        self.require(2 * ours <= min(theirs), "reading: twice pandas's speed")

    def files(self) -> None:
        """Shows what is made of each sample file. A refusal must be an error, not a crash."""
        for path in sorted([*(self.data / "pla").iterdir(), *(self.data / "dnf").iterdir()]):
            command = (
                ["learn", path, "--time-limit", 1]
                if path.parent.name == "pla"
                else ["compare", path, path]
            )
            words = [self.mdnf.path, *map(str, command), "--quiet"]
            done = subprocess.run(words, capture_output=True, text=True, check=False)
            said = done.stderr.replace(f"{path}", "").strip() if done.returncode else "read"
            print(f"{path.name:26} {said}")
            self.require(done.returncode in (0, 1), f"{path.name}: read or refused")


def lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.strip() for line in data.decode().splitlines() if line.strip()]


def main() -> None:
    parts = ["tables", "circuits", "wide", "reading", "files"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--weka", type=Path, default=Path("/usr/share/java/weka.jar"))
    args = parser.parse_args()
    if {"wide", "reading"} & set(args.only):
        restart_with("pandas", "pandas")
    if {"tables", "circuits"} & set(args.only):
        if not args.weka.exists():
            sys.exit(f"error: {args.weka} is missing; `apt-get install weka`, or give --weka")
        heading = f"{'%':>7} {'size':>5} {'seconds':>8}"
        print(f"{'':12} {'mdnf':>22}   {'JRip':>22}\n{'':12} {heading}   {heading} {'speedup':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.folder, Path(scratch), args.weka)
        for part in args.only:
            getattr(bench, part)()
    if bench.misses:
        sys.exit("Missed:\n  " + "\n  ".join(bench.misses))


if __name__ == "__main__":
    main()
