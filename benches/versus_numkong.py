#!/usr/bin/env python3
"""Times all Fourier coefficients of one degree against numkong, on the same random rows.

mdnf's clock runs from the packed sample to finished coefficients: all of them, or the top 100.
numkong is handed the positive rows, already picked out and packed, and its clock stops at the raw
counts. Each keeps its best run. The roofline is the rate of AND, popcount and add from the first
cache, applied to the positive rows. Fails if the coefficients differ, or a target is missed.
numkong is installed under target/.
"""

import argparse
import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import ROOT, output, restart_with


class Case(NamedTuple):
    degree: int
    n: int
    rows: int
    target: float = 1


HEADLINE = [Case(2, 1024, 262_144, 2), Case(3, 256, 262_144, 3), Case(3, 512, 262_144, 3)]
OTHERS = [
    Case(2, 20, 1000),
    Case(2, 20, 10_000_000),
    Case(2, 100, 100_000),
    Case(2, 300, 100_000),
    Case(2, 1000, 1000),
    Case(2, 5000, 30_000),
    Case(2, 20_000, 1000),
    Case(3, 20, 1000),
    Case(3, 20, 10_000_000),
    Case(3, 100, 100_000),
    Case(3, 300, 1000),
]
THREADS_TARGET = 1.8
NUMKONG_AVX512 = ["skylake", "icelake", "genoa", "turin", "sapphire"]


def build() -> str:
    command = ["cargo", "bench", "--quiet", "--no-run", "--package=mdnf-benches", "--bench=counts"]
    log = output(*command, "--manifest-path", ROOT / "Cargo.toml", "--message-format=json")
    messages = (json.loads(line) for line in log.splitlines())
    return next(
        str(m["executable"]) for m in messages if m.get("target", {}).get("name") == "counts"
    )


def draw(case: Case, path: Path) -> Any:
    """Writes uniform columns and labels to `path`, and gives the columns of the positive rows."""
    import numpy as np

    shape = (case.n + 1, 8 * math.ceil(case.rows / 64))
    packed = np.random.default_rng(1).integers(0, 256, shape, dtype=np.uint8)
    packed.tofile(path)
    bits = np.unpackbits(packed, axis=1, count=case.rows, bitorder="little")
    kept = np.packbits(bits[:-1].compress(bits[-1], axis=1), axis=1)
    # Whole, aligned cache lines suit numkong best.
    width = 64 * math.ceil(kept.shape[1] / 64)
    room = np.zeros(case.n * width + 64, np.uint8)
    columns = room[-room.ctypes.data % 64 :][: case.n * width].reshape(case.n, width)
    columns[:, : kept.shape[1]] = kept
    return columns, int(bits[-1].sum())


def pair_counts(columns: Any) -> Any:
    """Only the upper triangle is filled. `hammings_symmetric` and `hammings_packed` are slower."""
    import numkong

    return numkong.dots_symmetric(columns, dtype="uint1")


def triple_counts(columns: Any, scratch: Any) -> Iterator[Any]:
    """For each variable from the third on, the counts of the pairs below it where it is 1."""
    import numpy as np

    for third in range(2, len(columns)):
        np.bitwise_and(columns[:third], columns[third], out=scratch[:third])
        yield pair_counts(scratch[:third])


def squared_coefficients(case: Case, columns: Any, positives: int) -> float:
    """The sum of the squared coefficients, from numkong's counts."""
    import numpy as np

    pairs = np.asarray(pair_counts(columns))
    ones, total = pairs.diagonal().astype(float), 0.0
    if case.degree == 2:
        for x in range(case.n):
            sums = positives - 2 * (ones[x] + ones[x + 1 :]) + 4.0 * pairs[x, x + 1 :]
            total += np.square(sums).sum()
    else:
        for z, triples in enumerate(triple_counts(columns, columns.copy()), start=2):
            side = 4.0 * pairs[:z, z] - 2 * ones[:z]
            sums = positives - 2 * ones[z] + side + side[:, None] + 4.0 * pairs[:z, :z]
            total += np.square(np.triu(sums - 8.0 * np.asarray(triples), 1)).sum()
    return total / case.rows**2


def best_time(seconds: float, run: Callable[[], object]) -> float:
    """The shortest of at least three runs, and of all that start within `seconds`."""
    opened, best, runs = time.perf_counter(), math.inf, 0
    while (started := time.perf_counter()) < opened + seconds or runs < 3:
        run()
        runs += 1
        best = min(best, time.perf_counter() - started)
    return best


def race(program: str, backend: str, case: Case, seconds: float, roofline: float) -> bool:
    """Prints one line of the table, and tells whether it meets the target."""

    def time_mdnf(threads: int) -> list[float]:
        os.environ["RAYON_NUM_THREADS"] = str(threads)
        line = output(program, backend, path, case.n, case.rows, case.degree, seconds)
        return [float(word) for word in line.split()]

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample"
        columns, positives = draw(case, path)
        ours, top, weight = time_mdnf(1)
        gain = f"{ours / time_mdnf(2)[0]:.2f}" if case in HEADLINE else ""
    if case.degree == 2:
        theirs = best_time(seconds, lambda: pair_counts(columns))
    else:
        scratch = columns.copy()
        theirs = best_time(seconds, lambda: list(triple_counts(columns, scratch)))
    if not math.isclose(weight, squared_coefficients(case, columns, positives), rel_tol=1e-7):
        sys.exit(f"error: the coefficients differ from numkong's on {case}")
    share = math.comb(case.n, case.degree) * positives / ours / roofline
    print(
        f"{case.degree:>6}{case.n:>7}{case.rows:>10}{1e3 * ours:>11.4f}{1e3 * top:>11.4f}"
        f"{1e3 * theirs:>12.4f}{theirs / ours:>7.2f}{case.target:>8}{share:>10.2f}{gain:>11}",
        flush=True,
    )
    return theirs / ours >= case.target and (not gain or float(gain) >= THREADS_TARGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backends", nargs="+", default=["avx512", "avx2"], help="fastest first")
    parser.add_argument("--seconds", type=float, default=0.3, help="for each timing (default: 0.3)")
    args = parser.parse_args()
    if not args.seconds > 0:
        parser.error("--seconds must be above 0")
    restart_with("numkong", "numkong>=7.8", "numpy")
    import numkong

    program, met = build(), []
    for index, backend in enumerate(args.backends):
        if backend == "avx2":
            for capability in NUMKONG_AVX512:
                numkong.disable_capability(capability)
        roofline = float(output(program, backend))
        print(f"{backend}: the roofline is {roofline:.2e} pairs of bits a second")
        print(
            "degree      n      rows     all ms     top ms  numkong ms  ratio  target  roofline  2 threads"
        )
        cases = HEADLINE + OTHERS if index == 0 else HEADLINE
        met += [race(program, backend, case, args.seconds, roofline) for case in cases]
    print(f"the target is met on {sum(met)} of {len(met)}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
