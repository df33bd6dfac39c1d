#!/usr/bin/env python3
"""Measures whether what `mdnf learn` says of its result is true.

bound    How often the error bound holds, and its median, on several kinds of table.
verdict  How often "enough rows" is wrong on simulated failure logs, and how many false terms get a ?.
exact    The terms of exact covers of random specifications, beside Espresso's from PyEDA.

NumPy and PyEDA are installed under target/.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import Mdnf, restart_with

Columns = dict[str, Any]
Draw = Callable[[int], Columns]
TEST_ROWS = 20_000


def write(path: Path, columns: Columns) -> Path:
    cells = [(c.astype(int) if c.dtype == bool else c).astype(str) for c in columns.values()]
    path.write_text("\n".join(map(",".join, [columns, *zip(*cells, strict=True)])) + "\n")
    return path


def holds(terms: list[frozenset[int]], bits: Any) -> Any:
    return sum(bits[list(term)].all(axis=0) for term in terms) > 0


def flags(bits: Any, labels: Any) -> Columns:
    return {f"x{i}": column for i, column in enumerate(bits)} | {"y": labels}


def source(kind: str, rng: Any) -> tuple[Columns, Draw]:
    """A table to learn from, and a source of new rows."""
    import numpy as np

    name, size, noise = kind.split()[0], int(kind.split()[1]), float(kind.split()[2])
    terms = [frozenset(rng.choice(32, 5, replace=False)) for _ in range(32)]

    def draw(rows: int) -> Columns:
        flipped = rng.random(rows) < noise
        if name == "numbers":
            return {f"x{i}": rng.random(rows).round(2) for i in range(size)} | {"y": flipped}
        if name in ("words", "dates"):
            codes = rng.integers(size, size=rows)
            cells = np.char.add("w", codes.astype(str))
            cells = np.datetime64("2020-01-01") + codes if name == "dates" else cells
            return {"x": cells, "y": (codes < size // 3) ^ flipped}
        bits = rng.random((32, rows)) < 0.5
        return flags(bits, holds(terms, bits) ^ flipped)

    table = draw({"numbers": 300, "words": 2000, "dates": 2000}.get(name, size))
    if name == "copies":
        table = {key: np.repeat(column, 10) for key, column in table.items()}
    if name in ("counts", "weights"):
        table = {"n": rng.integers(1, 20, size) + (name == "weights") * rng.random(size)} | table
    return table, draw


KINDS = [
    *(f"planted {rows} {noise}" for noise in (0, 0.05) for rows in (750, 1500, 3000)),
    *("words 300 0.1", "words 1000 0.5", "words 3000 0.1", "dates 700 0.1", "numbers 200 0.5"),
    *("copies 300 0.5", "copies 2000 0.02", "counts 2000 0.05", "weights 2000 0.05"),
]


def bound(mdnf: Mdnf, folder: Path, rngs: Callable[[], list[Any]]) -> None:
    print("kind, size, noise      holds  missed holds  median bound  median error")
    for kind in KINDS:
        runs = []
        for rng in rngs():
            (table, draw), model = source(kind, rng), folder / "model.json"
            counts = ["--count", "n"] if "n" in table else []
            said = mdnf.report("learn", write(folder / "a.csv", table), *counts, "-q", "-o", model)
            rows = TEST_ROWS // (20 if "numbers" in kind else 4)
            seen = mdnf.report("score", model, write(folder / "b.csv", draw(rows)), "-q")
            missed = seen["false_negatives"] / (seen["false_negatives"] + seen["true_positives"])
            runs.append(
                (said["error_bound"], 1 - seen["accuracy"], said.get("missed_bound", 1) >= missed)
            )
        bounds, errors, missed_holds = zip(*runs, strict=True)
        held = sum(limit >= error for limit, error, _ in runs)
        medians = f"{statistics.median(bounds):14.2%}{statistics.median(errors):14.2%}"
        print(
            f"{kind:21}{held:4}/{len(runs)}{sum(missed_holds):10}/{len(runs)}{medians}", flush=True
        )


def failure_log(rng: Any, parts: int) -> tuple[list[frozenset[int]], Callable[[int], Any]]:
    """Cut sets, and a source of states. Groups of three parts have a common cause."""
    rates = rng.uniform(0.01, 0.1, (parts, 1)) if parts <= 20 else 0.5
    widths = [1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4] if parts <= 20 else [2, 3, 3]
    drawn = {frozenset(map(int, rng.choice(parts, width, replace=False))) for width in widths}
    groups = [rng.choice(parts, 3, replace=False) for _ in range(3)]

    def states(rows: int) -> Any:
        bits = rng.random((parts, rows)) < rates
        for group in groups:
            bits[group] |= rng.random(rows) < 0.01
        return bits

    return [term for term in drawn if not any(other < term for other in drawn)], states


def verdict(mdnf: Mdnf, folder: Path, rngs: Callable[[], list[Any]]) -> None:
    print("parts  rows             enough  of them wrong  false terms  marked")
    for parts, fewest, most in (20, 1000, 30_000), (20, 60_000, 60_000), (200, 100, 100):
        enough = wrong = false = marked = 0
        for rng in rngs():
            terms, states = failure_log(rng, parts)
            bits = states(round(fewest * (most / fewest) ** rng.random()))
            noise = rng.choice([0, rng.uniform(0, 0.005)])
            labels = holds(terms, bits) ^ (rng.random(bits.shape[1]) < noise)
            said = mdnf.report("learn", write(folder / "a.csv", flags(bits, labels)), "-q")
            names = {frozenset(f"x{i}" for i in term): term for term in terms}
            found = {frozenset(term["names"]): term["weak"] for term in said["formula"]}
            marks = [weak for term, weak in found.items() if term and term not in names]
            false, marked = false + len(marks), marked + sum(marks)
            if said["trust"]["rows"] == "enough":
                fresh, known = states(10 * TEST_ROWS), [names[t] for t in found if t in names]
                enough += 1
                wrong += holds(known, fresh).sum() < 0.98 * holds(terms, fresh).sum()
        print(
            f"{parts:5}  {fewest:>6} to {most:<7}{enough:6}{wrong:15}{false:13}{marked:8}",
            flush=True,
        )


def exact(mdnf: Mdnf, folder: Path, rngs: Callable[[], list[Any]]) -> None:
    from pyeda.boolalg.espresso import DTYPE, FTYPE, espresso

    print("inputs  errors  terms  Espresso's  seconds")
    for inputs in range(4, 13):
        errors = ours = theirs = seconds = 0
        for rng in rngs()[:5]:
            values = rng.choice(3, 1 << inputs, p=[0.35, 0.35, 0.3])
            points = [(f"{at:0{inputs}b}", int(value)) for at, value in enumerate(values) if value]
            lines = "".join(f"{point} {'01-'[value]}\n" for point, value in points)
            (folder / "a.pla").write_text(f".i {inputs}\n.o 1\n{lines}.e\n")
            said = mdnf.report("learn", folder / "a.pla", "-q")
            errors, ours = errors + said["missed"] + said["false_alarms"], ours + said["terms"]
            seconds += said["seconds"]["learn"]
            cubes = {(tuple(1 + int(bit) for bit in point), (value,)) for point, value in points}
            theirs += len(espresso(inputs, 1, cubes, intype=FTYPE | DTYPE))
        print(f"{inputs:6}{errors:8}{ours:7}{theirs:12}{seconds:9.2f}", flush=True)


def main() -> None:
    studies = {"bound": bound, "verdict": verdict, "exact": exact}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", choices=studies)
    parser.add_argument("--runs", type=int, default=200, help="(default: 200)")
    parser.add_argument("--first-seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--mdnf", help="the binary (default: this checkout's)")
    args = parser.parse_args()
    restart_with("reports", "numpy>=2", "pyeda")
    import numpy as np

    seeds = range(args.first_seed, args.first_seed + args.runs)
    with tempfile.TemporaryDirectory() as folder:
        studies[args.study](
            Mdnf(args.mdnf), Path(folder), lambda: list(map(np.random.default_rng, seeds))
        )


if __name__ == "__main__":
    main()
