#!/usr/bin/env python3
"""Checks `mdnf quantify` against `scram --bdd` on each NAME.xml.gz in a folder, and times both.

It also has SCRAM validate each tree as we write it in Open-PSA form, and Storm read it in Galileo form.
SCRAM can count cut sets only by writing them all, so it is timed twice: in that full run, which gives the
figures if it ends within a minute, and asked for less than we compute, with cut sets of one event alone.
"""

import argparse
import gzip
import math
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import Mdnf, restart_with

# SCRAM's criticality factor is the usual Fussell-Vesely measure.
FACTORS = {"birnbaum": "MIF", "fussell_vesely": "CIF", "raw": "RAW", "rrw": "RRW"}
SCRAM = ["scram", "--bdd", "--probability", "true", "--importance", "true"]


def fastest(*command: object) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def scram_report(tree: Path, *options: str) -> str | None:
    """Its lines but for the cut sets, which can take gigabytes."""
    command = ["timeout", "60", *SCRAM, *options, str(tree)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as scram:
        kept = subprocess.run(
            ["grep", "-E", "<sum-of-products|MIF="],
            stdin=scram.stdout,
            capture_output=True,
            text=True,
            check=False,
        )
    return kept.stdout if scram.returncode == 0 else None


def differences(ours: Any, report: str, is_whole: bool) -> list[str]:
    """The figures that differ in SCRAM's six digits."""
    top, *events = (dict(re.findall(r'([\w-]+)="([^"]*)"', line)) for line in report.splitlines())
    pairs = [("probability", ours["probability"], top["probability"])]
    own = {event["name"]: event for event in ours["events"]}
    for event in events if is_whole else []:
        pairs += [
            (f"{event['name']} {key}", own[event["name"]][key], event[name])
            for key, name in FACTORS.items()
        ]
    # An infinite RRW is null here, and 0 or a huge number there.
    wrong = [
        name
        for name, value, text in pairs
        if value is not None and not math.isclose(value, float(text), rel_tol=5.1e-6)
    ]
    return wrong + ["count"] * (is_whole and ours["cut_sets"] != int(top["products"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mdnf", help="a binary, in place of this checkout's")
    parser.add_argument("--times-only", action="store_true", help="skip SCRAM's full runs")
    options = parser.parse_args()
    restart_with("storm", "stormpy")
    import stormpy.dft

    mdnf, totals, faults = Mdnf(options.mdnf), [0.0, 0.0], 0
    print("tree          cut sets  seconds  SCRAM's  in full  compared")
    for packed in sorted(options.folder.glob("*.xml.gz")):
        with tempfile.TemporaryDirectory() as folder:
            tree, xml, dft = (Path(folder, name) for name in ("tree.xml", "ours.xml", "ours.dft"))
            tree.write_bytes(gzip.decompress(packed.read_bytes()))
            is_coherent, ours = (
                not re.search("<not|<xor", tree.read_text()),
                mdnf.report("quantify", tree),
            )
            mdnf.run("convert", tree, "-o", xml, *(["-o", dft] if is_coherent else []))
            subprocess.run(["scram", "--validate", xml], check=True)
            if is_coherent:
                stormpy.dft.load_dft_galileo_file(str(dft))
            start = time.perf_counter()
            whole = (
                scram_report(tree, "-l", "1000") if is_coherent and not options.times_only else None
            )
            full = f"{time.perf_counter() - start:.2f}" if whole else "-"
            wrong = differences(
                ours, whole or scram_report(tree, "-l", "1") or "", whole is not None
            )
            times = fastest(mdnf.path, "quantify", tree), fastest(*SCRAM, "-l", 1, tree)
        totals, faults = (
            [sum(pair) for pair in zip(totals, times, strict=True)],
            faults + len(wrong),
        )
        verdict = (
            f"{len(wrong)} differ: {wrong[:3]}" if wrong else "all" if whole else "probability"
        )
        print(
            f"{packed.name.split('.')[0]:<10}{ours['cut_sets']!s:>12}{times[0]:>9.3f}{times[1]:>9.3f}{full:>9}  {verdict}",
            flush=True,
        )
    print(f"{'total':<22}{totals[0]:>9.3f}{totals[1]:>9.3f}")
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
