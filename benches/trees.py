#!/usr/bin/env python3
"""Measures `mdnf learn --tree` on fault trees, circuits and failure logs.

`trees` takes a folder of NAME.xml.gz with a reference.tsv that gives each `tree` its `bias`.
`circuits` takes one of NAME.train.pla.gz and NAME.test.pla.gz. `logs` takes one as failure_logs.py does.
The seconds cover the whole process, reading and the report included.
"""

import argparse
import csv
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

from harness import Mdnf

TEST_ROWS = 200_000


def learn(mdnf: Mdnf, *args: object) -> tuple[Any, float]:
    start = time.perf_counter()
    report = mdnf.report("learn", "--tree", "--quiet", *args)
    return report, time.perf_counter() - start


def trees(mdnf: Mdnf, options: argparse.Namespace, scratch: Path) -> None:
    train, test, model = (scratch / name for name in ("train.csv", "test.csv", "model.json"))
    listed = csv.DictReader(
        (options.folder / "reference.tsv").read_text().splitlines(), delimiter="\t"
    )
    errors, times = [], []
    print("tree        error %  worst %  inputs  seconds  equivalent")
    for row in (row for row in listed if row["tree"] in (options.only or [row["tree"]])):
        truth, runs = options.folder / f"{row['tree']}.xml.gz", []
        draw = ["sample", truth, "--bias", row["bias"]]
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            mdnf.run(
                *draw, "--rows", options.rows, "--noise", options.noise, "--seed", seed, "-o", train
            )
            mdnf.run(*draw, "--rows", TEST_ROWS, "--seed", seed + 2**32, "-o", test)
            report, seconds = learn(mdnf, train, "-o", model, "--threads", options.threads)
            error = 100 * (1 - mdnf.report("score", model, test)["accuracy"])
            runs.append(
                (error, report["gate_inputs"], seconds, error == 0 and mdnf.is_exact(truth, model))
            )
        own, inputs, durations, exact = zip(*runs, strict=True)
        errors.append(median(own))
        times.append(median(durations))
        print(
            f"{row['tree']:<10}{errors[-1]:>9.4f}{max(own):>9.4f}{median(inputs):>8.0f}{times[-1]:>9.2f}{sum(exact):>7} of {len(runs)}",
            flush=True,
        )
    print(f"median error {median(errors):.4f}%, median {median(times):.2f} s")


def circuits(mdnf: Mdnf, options: argparse.Namespace, scratch: Path) -> None:
    accuracies, model = [], scratch / "model.json"
    print("circuit  accuracy  inputs  seconds")
    for train in sorted(options.folder.glob("*.train.pla.gz")):
        report, seconds = learn(mdnf, train, "-o", model, "--seed", options.first_seed)
        test = train.with_name(train.name.replace("train", "test"))
        accuracies.append(100 * mdnf.report("score", model, test)["accuracy"])
        print(
            f"{train.name.split('.')[0]:<8}{accuracies[-1]:>9.2f}{report['gate_inputs']:>8}{seconds:>9.2f}",
            flush=True,
        )
    print(f"mean accuracy {mean(accuracies):.2f}")


def logs(mdnf: Mdnf, options: argparse.Namespace, scratch: Path) -> None:
    model = scratch / "model.json"
    print(f"{'log':<40}  events + gates  seconds  exact")
    for log in sorted(options.folder.glob("*.csv*")):
        report, seconds = learn(
            mdnf, log, "--target", "T", "--count", "N", "-o", model, "--seed", options.first_seed
        )
        exact = mdnf.is_exact(log.with_name(log.name.split(".")[0] + ".dnf"), model)
        print(f"{log.name:<40}{report['events'] + report['gates']:>16}{seconds:>9.2f}{exact!s:>7}")


def main() -> None:
    studies = {study.__name__: study for study in (trees, circuits, logs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", help="names of trees")
    for name, default in ("rows", 50_000), ("seeds", 1), ("first-seed", 1), ("threads", 2):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--noise", type=float, default=0)
    parser.add_argument("--mdnf", help="a binary, in place of this checkout's")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        studies[options.study](Mdnf(options.mdnf), options, Path(scratch))


if __name__ == "__main__":
    main()
