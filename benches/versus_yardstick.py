#!/usr/bin/env python3
"""Times `mdnf learn` on one thread against greedy_cover.py, on the same files in one run.

Both clocks run from parsed input to finished formula, and each keeps its best run. Fails unless
mdnf is exact and 30 times as fast on every file. NumPy is installed under target/.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import YARDSTICK, Mdnf, Shape, output, python_with

CASES = [(256, 256, 8), (64, 512, 9)]
ROWS = 200_000
REQUIRED_SPEEDUP = 30


def race(mdnf: Mdnf, python: Path, case: tuple[int, int, int], seed: int, runs: int) -> bool:
    """Prints one line of the table, and tells whether it meets the target."""
    n, t, k = case
    with tempfile.TemporaryDirectory() as folder:
        truth, data = Path(folder, "truth.dnf"), Path(folder, "data.csv")
        ours, theirs = Path(folder, "mdnf.dnf"), Path(folder, "yardstick.dnf")
        mdnf.plant(Shape(n, t, [k]), seed, truth)
        mdnf.run("sample", truth, "--rows", ROWS, "--seed", seed, "-o", data)
        our_time = their_time = float("inf")
        for _ in range(runs):
            report = mdnf.report("learn", data, "--threads", 1, "-o", ours)
            our_time = min(our_time, report["seconds"]["learn"])
            printed = output(python, YARDSTICK, data, theirs)
            their_time = min(their_time, float(printed))
        exact, they_are_exact = mdnf.is_exact(truth, ours), mdnf.is_exact(truth, theirs)
    speedup = their_time / our_time
    print(
        f"{case!s:<14}{seed:>5}{our_time:>9.4f}{exact!s:>7}"
        f"{their_time:>13.4f}{they_are_exact!s:>7}{speedup:>10.1f}",
        flush=True,
    )
    return exact and speedup >= REQUIRED_SPEEDUP


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="targets of each size (default: 3)")
    parser.add_argument("--first-seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--runs", type=int, default=3, help="runs on each file (default: 3)")
    args = parser.parse_args()
    if min(args.seeds, args.runs) < 1:
        parser.error("--seeds and --runs must be at least 1")
    mdnf, python = Mdnf(), python_with("yardstick", "numpy>=2")
    print("(n, t, k)      seed   mdnf s  exact  yardstick s  exact  speed-up")
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    met = [race(mdnf, python, case, seed, args.runs) for case in CASES for seed in seeds]
    print(f"exact and at least {REQUIRED_SPEEDUP} times as fast on {sum(met)} of {len(met)}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
