#!/usr/bin/env python3
"""Compares `mdnf learn` with greedy_cover.py on samples of industrial fault trees.

FOLDER holds the minimal cut sets of the Aralia trees, as NAME.dnf. Both learners get the same
200,000 rows and one thread. Fails unless mdnf returns every cut set that alone explains five rows,
errs no more on new rows, and is ten times as fast. NumPy is installed under target/.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import YARDSTICK, Mdnf, output, read_terms, restart_with

BIASES = {"chinese": 0.3, "isp9605": 0.3, "ftr10": 0.02, "isp9606": 0.05}
ROWS = 200_000
TEST_ROWS = 1_000_000
EVIDENT_ROWS = 5
REQUIRED_SPEEDUP = 10


def evident_cut_sets(truth: Path, data: Path) -> set[frozenset[int]]:
    """The cut sets that are the only one satisfied in enough rows."""
    import numpy as np

    table = np.loadtxt(data, dtype=np.uint8, delimiter=",", skiprows=1)
    columns = np.ascontiguousarray(table[table[:, -1] == 1].T == 1)
    rows = {
        term: np.flatnonzero(columns[[var - 1 for var in term]].all(axis=0))
        for term in read_terms(truth)
    }
    depth = np.bincount(np.concatenate(list(rows.values())))
    return {term for term, own in rows.items() if (depth[own] == 1).sum() >= EVIDENT_ROWS}


def race(mdnf: Mdnf, truth: Path, bias: float, seed: int) -> bool:
    """Prints one line of the table, and tells whether it meets the targets."""
    with tempfile.TemporaryDirectory() as folder:
        data, test = Path(folder, "data.csv"), Path(folder, "test.csv")
        ours, theirs = Path(folder, "mdnf.dnf"), Path(folder, "yardstick.dnf")
        for path, rows, own_seed in [(data, ROWS, seed), (test, TEST_ROWS, seed + 1)]:
            mdnf.run(
                "sample", truth, "--rows", rows, "--bias", bias, "--seed", own_seed, "-o", path
            )
        our_time = mdnf.report("learn", data, "--threads", 1, "-o", ours)["seconds"]["learn"]
        their_time = float(output(sys.executable, YARDSTICK, data, theirs))
        our_error, their_error = (
            1 - mdnf.report("score", formula, test)["accuracy"] for formula in (ours, theirs)
        )
        evident = evident_cut_sets(truth, data)
        found = len(evident & read_terms(ours))
    speedup = their_time / our_time
    print(
        f"{truth.stem:<9}{found:>6}/{len(evident):<5}{our_error:>10.4%}{their_error:>12.4%}"
        f"{our_time:>9.3f}{their_time:>13.3f}{speedup:>10.1f}",
        flush=True,
    )
    return bool(found == len(evident) and our_error <= their_error and speedup >= REQUIRED_SPEEDUP)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    args = parser.parse_args()
    restart_with("yardstick", "numpy>=2")
    mdnf = Mdnf()
    print("tree         evident     error   yardstick   mdnf s  yardstick s  speed-up")
    met = [
        race(mdnf, args.folder / f"{name}.dnf", bias, args.seed) for name, bias in BIASES.items()
    ]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
