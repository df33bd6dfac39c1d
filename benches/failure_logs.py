#!/usr/bin/env python3
"""Checks that `mdnf learn` returns exactly the known cut sets of each failure log in a folder.

A log is NAME.csv or NAME.csv.gz, with the label in column T and the row's count in column N.
Its cut sets are in NAME.dnf. The seconds cover the whole process, reading included.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from harness import Mdnf


def check(mdnf: Mdnf, log: Path) -> bool:
    """Prints one line of the table, and tells whether the cut sets are exact."""
    truth = log.with_name(log.name.removesuffix(".gz")).with_suffix(".dnf")
    with tempfile.TemporaryDirectory() as folder:
        found = Path(folder, "found.dnf")
        start = time.perf_counter()
        report = mdnf.report("learn", log, "--target", "T", "--count", "N", "-o", found)
        seconds = time.perf_counter() - start
        exact = mdnf.is_exact(truth, found)
    print(f"{log.name:<40}{report['rows']:>9}{report['terms']:>10}{seconds:>9.3f}{exact!s:>7}")
    return exact


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    logs = sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")])
    if not logs:
        parser.error(f"{folder} holds no .csv or .csv.gz file")
    mdnf = Mdnf()
    print(f"{'log':<40}     rows  cut sets  seconds  exact")
    exact = [check(mdnf, log) for log in logs]
    print(f"exact on {sum(exact)} of {len(exact)}")
    sys.exit(0 if all(exact) else 1)


if __name__ == "__main__":
    main()
