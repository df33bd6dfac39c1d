#!/usr/bin/env python3
"""Checks that the default learner is not fitted to the shapes of `cargo xtask table`.

For each shape, the rows grow from the floor in steps of a fifth until greedy_cover.py is exact on
nine seeds in ten. mdnf must do as well from half those rows, or from three times the floor if that
is more. NumPy is installed under target/.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import YARDSTICK, Mdnf, Shape, output, restart_with

SHAPES = [
    "48,48,5",
    "128,64,6",
    "24,128,7",
    "100,100,6",
    "48,200,7",
    "64,64,5",
    "40,128,6",
    "64,64,7",
    "48,32,7",
    "64,64,8",
    "64,48,4,6,8",
    "48,96,6,7,8",
]
STEP = 1.2
MOST_ROWS = 2_000_000


def is_exact(mdnf: Mdnf, learner: str, truth: Path, rows: int, seed: int) -> bool:
    data, found = truth.with_name("data.csv"), truth.with_name("found.dnf")
    mdnf.run("sample", truth, "--rows", rows, "--seed", seed, "-o", data)
    if learner == "mdnf":
        mdnf.run("learn", data, "-o", found)
    else:
        output(sys.executable, YARDSTICK, data, found)
    return mdnf.is_exact(truth, found)


def yardstick_rows(mdnf: Mdnf, truths: dict[int, Path], rows: int) -> int:
    while rows <= MOST_ROWS:
        misses = 0
        for seed, truth in truths.items():
            misses += not is_exact(mdnf, "yardstick", truth, rows, seed)
            if misses > len(truths) // 10:
                break
        else:
            return rows
        rows = int(rows * STEP) + 1
    sys.exit(f"error: the yardstick needs more than {MOST_ROWS} rows")


def check(mdnf: Mdnf, shape: Shape, seeds: range) -> bool:
    """Prints one line of the table, and tells whether it meets the target."""
    from floor import floor

    with tempfile.TemporaryDirectory() as folder:
        truths = {seed: Path(folder, f"{seed}.dnf") for seed in seeds}
        least = floor(shape.n, [mdnf.plant(shape, seed, truth) for seed, truth in truths.items()])
        theirs = yardstick_rows(mdnf, truths, least)
        rows = max(theirs // 2, 3 * least)
        exact = sum(is_exact(mdnf, "mdnf", truth, rows, seed) for seed, truth in truths.items())
    print(f"{shape!s:<16}{least:>9}{theirs:>11}{rows:>11}{exact:>6} of {len(seeds)}", flush=True)
    return 10 * exact >= 9 * len(seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--shape", action="append", type=Shape.parse, help="n,t,k; further widths mix evenly"
    )
    parser.add_argument("--seeds", type=int, default=10, help="targets of a shape (default: 10)")
    parser.add_argument("--first-seed", type=int, default=1, help="(default: 1)")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be at least 1")
    restart_with("yardstick", "numpy>=2")
    mdnf, seeds = Mdnf(), range(args.first_seed, args.first_seed + args.seeds)
    print("n,t,k               floor  yardstick  mdnf gets    exact on")
    met = [check(mdnf, shape, seeds) for shape in args.shape or map(Shape.parse, SHAPES)]
    print(f"the target is met on {sum(met)} of {len(met)}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
