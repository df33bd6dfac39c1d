#!/usr/bin/env python3
"""Times every command on a small input, a usual one, and one ten times as large.

The clock runs from the start of the process to its end, and memory is its peak resident size.
Fails if a small input takes 50 ms, or if the tenfold input costs more than its job allows.
Needs Linux and GNU time. NumPy is installed under target/.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from harness import Mdnf, restart_with

if TYPE_CHECKING:
    from inputs import Inputs

SMALL_SECONDS = 0.05
# Room for noise, and for inputs that outgrow a cache.
SLACK = 2


class Case(NamedTuple):
    name: str
    small: int
    usual: int
    command: Callable[[int], list[object]]
    # How much more work there is at ten times the size.
    growth: int = 10


def cases(files: "Inputs") -> list[Case]:
    def tall(rows: int, *options: object) -> Path:
        return files.bits(files.formula(48, 12, 4), rows, *options)

    def wide(n: int) -> Path:
        return files.bits(files.formula(n, 8, 3), 4000)

    def many(t: int, offset: int = 0, signed: bool = False) -> Path:
        return files.formula(96, t, max(2, t.bit_length()), offset, signed)

    def shops() -> Path:
        return files.model(files.typed(2000, 3))

    def learn(table: Callable[[int], Path], *options: object) -> Callable[[int], list[object]]:
        return lambda size: ["learn", table(size), *options]

    def typed(rows: int) -> Path:
        return files.typed(rows, 3)

    def pairs(table: Callable[[int], Path]) -> Callable[[int], list[object]]:
        return lambda size: ["fourier", table(size), "--degree", 2]

    return [
        Case("generate, terms", 10, 100_000, lambda t: ["generate", "--vars", 999, "--terms", t]),
        Case("sample, rows", 1000, 500_000, lambda m: ["sample", many(40), "--rows", m]),
        Case("sample, terms", 10, 5000, lambda t: ["sample", many(t), "--rows", 10_000]),
        Case("learn CSV, rows", 1000, 500_000, learn(tall)),
        Case("learn gzip, rows", 1000, 100_000, learn(lambda m: files.gzipped(tall(m)))),
        Case("learn PLA, rows", 1000, 100_000, learn(lambda m: files.pla(tall(m)))),
        Case("learn noisy, rows", 1000, 100_000, learn(lambda m: tall(m, "--noise", 0.1))),
        Case("learn wide, columns", 30, 3000, learn(wide)),
        Case("learn, terms and rows", 5, 100, learn(lambda t: files.bits(many(t), 1000 * t)), 100),
        Case("learn typed CSV, rows", 300, 50_000, learn(typed)),
        Case("learn ARFF, rows", 300, 50_000, learn(lambda m: files.typed(m, 3, "arff"))),
        Case("learn typed, columns", 4, 200, learn(lambda n: files.typed(2000, n // 4))),
        Case("learn, categories", 10, 500, learn(lambda c: files.typed(40 * c, 1, shops=c)), 100),
        Case("learn LIBSVM, rows", 200, 10_000, learn(lambda m: files.libsvm(m, 2000))),
        Case("learn LIBSVM, columns", 50, 5000, learn(lambda n: files.libsvm(10_000, n))),
        Case("learn --cv 5, rows", 200, 20_000, learn(typed, "--cv", 5)),
        Case("learn calibrated, rows", 1000, 100_000, learn(tall, "--algorithm", "calibrated")),
        Case("predict, rows", 300, 50_000, lambda m: ["predict", shops(), typed(m)]),
        Case("predict --explain, terms", 10, 500, lambda t: explain(many(t), files)),
        Case("score, rows", 1000, 500_000, lambda m: ["score", files.formula(48, 12, 4), tall(m)]),
        Case("compare, terms", 10, 2000, lambda t: ["compare", many(t), many(t, 1)]),
        Case("compare signed, terms", 10, 2000, lambda t: ["compare", many(t), many(t, 1, True)]),
        Case("check, terms", 5, 100, lambda t: ["check", many(t), "--degree", 2], 100),
        Case("fourier, rows", 1000, 500_000, pairs(tall)),
        Case("fourier, columns", 30, 3000, pairs(wide), 100),
        Case("cliques, groups", 20, 10_000, lambda g: ["cliques", files.graph(g), "--size", 5]),
    ]


def explain(formula: Path, files: "Inputs") -> list[object]:
    return ["predict", formula, files.bits(formula, 50_000), "--explain"]


def measure(mdnf: Mdnf, command: list[object], runs: int) -> tuple[float, float]:
    """The least seconds of some runs, and the megabytes."""
    # A child of this process would start with its peak, so a small one stands between.
    words = ["/usr/bin/time", "--format=%M", mdnf.path, "--quiet", *map(str, command)]
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        done = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        seconds.append(time.perf_counter() - started)
        if done.returncode != 0:
            sys.exit(f"error: {' '.join(words)}: {done.stderr.decode()}")
    return min(seconds), int(done.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run only the cases that start so")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--runs", type=int, default=2, help="for each time (default: 2)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the inputs there")
    args = parser.parse_args()
    restart_with("yardstick", "numpy>=2")
    from inputs import Inputs

    mdnf, misses = Mdnf(), []
    print(f"{'':26}{'small ms':>9}{'usual':>9}{'s':>8}{'MB':>6}{'tenfold s':>11}{'MB':>6}")
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases(Inputs(mdnf, args.keep or Path(scratch), args.seed)):
            if args.only and not case.name.startswith(tuple(args.only)):
                continue
            sizes = (case.small, case.usual, 10 * case.usual)
            small, usual, large = (measure(mdnf, case.command(size), args.runs) for size in sizes)
            print(
                f"{case.name:26}{1e3 * small[0]:9.1f}{case.usual:9}{usual[0]:8.3f}{usual[1]:6.0f}"
                f"{large[0]:11.3f}{large[1]:6.0f}",
                flush=True,
            )
            outgrows = any(b > SLACK * case.growth * a for a, b in zip(usual, large, strict=True))
            misses += [case.name] * (small[0] >= SMALL_SECONDS or outgrows)
    if misses:
        sys.exit("Missed:\n  " + "\n  ".join(misses))


if __name__ == "__main__":
    main()
