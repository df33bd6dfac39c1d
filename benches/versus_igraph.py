#!/usr/bin/env python3
"""Times `mdnf cliques` on one thread against igraph's `cliques(k, k)`, on DIMACS graphs.

Both clocks run from the parsed graph to the finished list, and each keeps its best run: igraph
builds Python tuples, and mdnf writes JSON to a file. Fails unless the lists are equal, and mdnf is
ten times as fast wherever igraph takes over 0.1 s. igraph is installed under target/.
"""

import argparse
import gc
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Mdnf, restart_with

CASES = [
    ("keller4", 4),
    ("keller4", 11),
    ("brock200_2", 6),
    ("brock200_2", 12),
    ("johnson8-4-4", 7),
    ("p_hat300-1", 5),
    ("MANN_a9", 5),
    ("hamming6-4", 4),
]
REQUIRED_SPEEDUP = 10
SHORTEST_JUDGED = 0.1

Listing = tuple[float, list[list[int]]]


def list_with_igraph(path: Path, size: int, runs: int) -> Listing:
    import igraph

    lines = [line.split() for line in path.read_text().splitlines()]
    edges = [(int(words[1]) - 1, int(words[2]) - 1) for words in lines if words[:1] == ["e"]]
    graph = igraph.Graph(edges=edges)
    best = float("inf")
    for _ in range(runs):
        cliques = []  # Frees the last run's list outside the clock.
        started = time.perf_counter()
        cliques = graph.cliques(size, size)
        best = min(best, time.perf_counter() - started)
    return best, sorted(sorted(vertex + 1 for vertex in clique) for clique in cliques)


def list_with_mdnf(mdnf: Mdnf, path: Path, size: int, runs: int) -> Listing:
    command = [mdnf.path, "cliques", str(path), f"--size={size}", "--threads=1", "--json"]
    best = float("inf")
    for _ in range(runs):
        with tempfile.TemporaryFile() as out:
            subprocess.run(command, stdout=out, check=True)
            out.seek(0)
            listed, summary = out.read().rsplit(b"],", 1)
        best = min(best, json.loads(b"{" + summary)["seconds"]["search"])
    return best, json.loads(listed + b"]}")["cliques"]


def race(mdnf: Mdnf, path: Path, size: int, runs: int) -> bool:
    """Prints one line of the table, and tells whether it meets the target."""
    our_time, ours = list_with_mdnf(mdnf, path, size, runs)
    their_time, theirs = list_with_igraph(path, size, runs)
    equal, speedup = ours == theirs, their_time / our_time
    print(
        f"{path.stem:<14}{size:>5}{len(ours):>10}{equal!s:>7}"
        f"{our_time:>10.5f}{their_time:>10.5f}{speedup:>10.1f}",
        flush=True,
    )
    return equal and (speedup >= REQUIRED_SPEEDUP or their_time <= SHORTEST_JUDGED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds keller4.clq and the other graphs")
    parser.add_argument("--runs", type=int, default=3, help="runs on each case (default: 3)")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    cases = [(args.folder / f"{name}.clq", size) for name, size in CASES]
    for path, _ in cases:
        if not path.is_file():
            parser.error(f"there is no {path}")
    restart_with("igraph", "igraph>=1")
    # Otherwise the collector, woken by millions of new tuples, would count against igraph.
    gc.disable()
    mdnf = Mdnf()
    print("graph          size   cliques  equal    mdnf s  igraph s  speed-up")
    met = [race(mdnf, path, size, args.runs) for path, size in cases]
    print(f"the target is met on {sum(met)} of {len(met)}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
