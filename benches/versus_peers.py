#!/usr/bin/env python3
"""Compares `mdnf learn` with greedy_cover.py, mlrl-seco, wittgenstein and LightGBM.

All get the same files and one thread, and their clocks run from parsed input to fitted model. A
star marks a run that reached the time cap. The peers are installed under target/; Python 3.13 or
later gets a newer mlrl-seco.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from harness import ROOT, YARDSTICK, Mdnf, Shape, Term, read_terms, restart_with

CASES = {"32,32,5": 2_000, "64,64,6": 8_000, "256,256,8": 100_000, "64,512,9": 200_000}
PEERS = ["mlrl-seco", "wittgenstein", "lightgbm"]
TEST_ROWS = 20_000
# Seconds past the cap to load the files and predict. A learner with no clock is then killed.
GRACE = 30


class Result(NamedTuple):
    seconds: float
    error: float
    terms: set[Term] | None


def capped_output(cap: int, *arguments: object) -> str | None:
    """What a Python script prints, or None if it had to be killed."""
    command = [sys.executable, *map(str, arguments)]
    try:
        return subprocess.check_output(command, text=True, timeout=cap + GRACE)
    except subprocess.TimeoutExpired:
        return None


def run(mdnf: Mdnf, name: str, train: Path, test: Path, cap: int) -> Result | None:
    found = train.with_name(f"{name}.dnf")
    if name == "mdnf":
        report = mdnf.report("learn", train, "--threads", 1, "--time-limit", cap, "-o", found)
        seconds = report["seconds"]["learn"]
    elif name == "yardstick":
        if (printed := capped_output(cap, YARDSTICK, train, found)) is None:
            return None
        seconds = float(printed)
    else:
        if (
            printed := capped_output(cap, ROOT / "benches/peers.py", name, train, test, cap)
        ) is None:
            return None
        report = json.loads(printed)
        terms = None if report["terms"] is None else set(map(frozenset, report["terms"]))
        return Result(report["seconds"], report["error"], terms)
    return Result(seconds, 1 - mdnf.report("score", found, test)["accuracy"], read_terms(found))


def compare(mdnf: Mdnf, shape: Shape, rows: int, seed: int, cap: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        truth, train, test = (Path(folder, name) for name in ("f.dnf", "train.csv", "test.csv"))
        true_terms = mdnf.plant(shape, seed, truth)
        mdnf.run("sample", truth, "--rows", rows, "--seed", 2 * seed, "-o", train)
        mdnf.run("sample", truth, "--rows", TEST_ROWS, "--seed", 2 * seed + 1, "-o", test)
        print(f"\n{shape} from {rows} rows, seed {seed}")
        print("learner         seconds   test error  true terms")
        for name in ["mdnf", "yardstick", *PEERS]:
            if (result := run(mdnf, name, train, test, cap)) is None:
                print(f"{name:<13}{cap:>10}* no result", flush=True)
                continue
            seconds, error, terms = result
            found = (
                "no rules" if terms is None else f"{len(terms & true_terms)} of {len(true_terms)}"
            )
            star = "*" if seconds >= cap else " "
            print(f"{name:<13}{seconds:>10.4f}{star}{error:>12.2%}  {found}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=CASES, help="only this n,t,k")
    parser.add_argument("--seed", type=int, default=1, help="of the targets (default: 1)")
    parser.add_argument("--cap", type=int, default=100, help="seconds for a run (default: 100)")
    args = parser.parse_args()
    if args.cap < 1:
        parser.error("--cap must be at least 1")
    restart_with("peers", "numpy>=2", "pandas", "mlrl-seco>=0.12", "wittgenstein", "lightgbm>=4")
    mdnf = Mdnf()
    print(", ".join(f"{name} {version(name)}" for name in PEERS))
    for name in args.shape or CASES:
        compare(mdnf, Shape.parse(name), CASES[name], args.seed, args.cap)


if __name__ == "__main__":
    main()
