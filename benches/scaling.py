#!/usr/bin/env python3
"""Times `mdnf learn` on ten times the rows, and on two threads against one.

The clock runs from parsed input to finished formula, and keeps its best run. Fails unless
2,000,000 rows are exact and cost at most four times what 200,000 do on one thread, and two threads
are 1.7 times as fast wherever one takes over a second. The largest file takes 1 GB.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import Mdnf, Shape

ROW_CASES = ["256,256,8", "64,512,9"]
FEW_ROWS, MANY_ROWS = 200_000, 2_000_000
GREATEST_COST = 4
THREAD_CASES = {"256,256,8": 33_000, "64,512,9": 40_000, "64,4096,12": 1_000_000}
REQUIRED_SPEEDUP = 1.7
SHORTEST_JUDGED = 1


def measure(
    mdnf: Mdnf, shape: str, rows: int, threads: int, args: argparse.Namespace
) -> tuple[float, bool]:
    """The least seconds, and whether the result is exact."""
    with tempfile.TemporaryDirectory() as folder:
        truth, data, found = (Path(folder, name) for name in ("f.dnf", "data.csv", "h.dnf"))
        mdnf.plant(Shape.parse(shape), args.seed, truth)
        mdnf.run("sample", truth, "--rows", rows, "--seed", args.seed, "-o", data)
        command = ["learn", data, "--threads", threads, "-o", found]
        seconds = min(mdnf.report(*command)["seconds"]["learn"] for _ in range(args.runs))
        return seconds, mdnf.is_exact(truth, found)


def check_rows(mdnf: Mdnf, shape: str, args: argparse.Namespace) -> bool:
    few, _ = measure(mdnf, shape, FEW_ROWS, 1, args)
    many, exact = measure(mdnf, shape, MANY_ROWS, 1, args)
    print(f"{shape:<12}{few:>12.4f}{many:>14.4f}{many / few:>8.2f}{exact!s:>7}", flush=True)
    return exact and many <= GREATEST_COST * few


def check_threads(mdnf: Mdnf, shape: str, args: argparse.Namespace) -> bool:
    rows = THREAD_CASES[shape]
    (one, _), (two, _) = (measure(mdnf, shape, rows, threads, args) for threads in (1, 2))
    print(f"{shape:<12}{rows:>9}{one:>12.4f}{two:>13.4f}{one / two:>10.2f}", flush=True)
    return one <= SHORTEST_JUDGED or one >= REQUIRED_SPEEDUP * two


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=THREAD_CASES, help="only this n,t,k")
    parser.add_argument("--seed", type=int, default=1, help="of the targets (default: 1)")
    parser.add_argument("--runs", type=int, default=3, help="runs on each file (default: 3)")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    mdnf, shapes = Mdnf(), args.shape or THREAD_CASES
    print("n,t,k          200,000 s   2,000,000 s    cost  exact")
    met = [check_rows(mdnf, shape, args) for shape in shapes if shape in ROW_CASES]
    print("\nn,t,k            rows  1 thread s  2 threads s  speed-up")
    met += [check_threads(mdnf, shape, args) for shape in shapes]
    print(f"the target is met on {sum(met)} of {len(met)}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
