#!/usr/bin/env python3
"""Times tables that are too large to hold or to pack, and Parquet beside PyArrow.

It writes 2.5 GB of temporary files, and needs GNU time. NumPy and PyArrow are installed under target/.
"""

import argparse
import resource
import subprocess
import tempfile
import timeit
from pathlib import Path
from typing import Any

from harness import Mdnf, restart_with

ROWS = 2_000_000
CAP = 10**9


def measured(*command: object) -> str:
    """The seconds and the peak memory of a command that runs under the cap."""
    done = subprocess.run(
        ["/usr/bin/time", "--format=%e %M", *map(str, command), "--quiet"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        check=True,
    )
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return f"{seconds:.2f} s, {kilobytes / 1000:.0f} MB"


def sparse(mdnf: Mdnf, folder: Path, rng: Any) -> None:
    import numpy as np

    # As with words, a column is about as common as its rank is low.
    ones = (350_000 ** rng.random((200_000, 20))).astype(int)
    terms = [{2, 3}, {1, 4, 5}, {7, 30}, {6, 12}, {900}]
    labels = np.any([np.all([(ones == at).any(1) for at in term], 0) for term in terms], 0)
    cells = (" ".join(f"{at}:1" for at in sorted(set(row))) for row in ones.tolist())
    data = folder / "a.svm"
    data.write_text("".join(f"{int(y)} {row}\n" for y, row in zip(labels, cells, strict=True)))
    found = [set(term["names"]) for term in mdnf.report("learn", data, "-q")["formula"]]
    is_exact = len(found) == len(terms) and all({f"x{at}" for at in t} in found for t in terms)
    print(f"learn, sparse: {measured(mdnf.path, 'learn', data)}, exact: {is_exact}")


def tables(rng: Any) -> dict[str, Any]:
    import numpy as np

    mixed = {
        "age": rng.integers(18, 90, ROWS),
        "income": rng.normal(5e4, 2e4, ROWS).round(2),
        "town": np.char.add("town", rng.integers(200, size=ROWS).astype(str)),
        "plan": rng.choice(["free", "basic", "premium"], ROWS),
        "own": rng.random(ROWS) < 0.5,
        "day": np.datetime64("2020-01-01") + rng.integers(1500, size=ROWS),
    } | {f"f{at}": rng.random(ROWS).round(4) for at in range(7)}
    labels = (mixed["age"] >= 60) & mixed["own"] | (mixed["plan"] == "free") & (mixed["f0"] > 0.8)
    flags = {f"x{at}": rng.random(ROWS // 2) < 0.5 for at in range(65)}
    return {
        "mixed": mixed | {"y": labels},
        "booleans": flags,
        "bytes of 0 and 1": {name: cells.astype(np.int8) for name, cells in flags.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--mdnf", help="the binary (default: this checkout's)")
    args = parser.parse_args()
    restart_with("arrow", "numpy>=2", "pyarrow")
    import numpy as np
    import pyarrow.csv
    import pyarrow.parquet

    mdnf, rng = Mdnf(args.mdnf), np.random.default_rng(args.seed)
    with tempfile.TemporaryDirectory() as name:
        folder, made = Path(name), tables(rng)
        parquet, csv, model = folder / "a.parquet", folder / "a.csv", folder / "model.json"
        sparse(mdnf, folder, rng)
        for kind, columns in made.items():
            pyarrow.parquet.write_table(pyarrow.table(columns), parquet)
            runs = [mdnf.report("learn", parquet, "--time-limit", 0.01) for _ in range(5)]
            ours = min(run["seconds"]["read"] for run in runs)
            theirs = min(timeit.repeat(lambda: pyarrow.parquet.read_table(parquet), number=1))
            print(f"Parquet, {kind}: {ours:.3f} s, PyArrow {theirs:.3f} s")
        table = pyarrow.table(made["mixed"])
        pyarrow.csv.write_csv(table[:50_000], csv)
        mdnf.run("learn", csv, "-o", model)
        pyarrow.csv.write_csv(pyarrow.concat_tables([table] * 10), csv)
        size = csv.stat().st_size / 1e9
        print(f"predict, {size:.1f} GB of CSV: {measured(mdnf.path, 'predict', model, csv)}")


if __name__ == "__main__":
    main()
