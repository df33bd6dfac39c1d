"""Writes cooling-log.csv: the plant of cooling-design.dft, except that pump C also needs the grid."""

import csv
import random
from collections import Counter
from pathlib import Path

CHANCES = {"valve": 0.004, "grid": 0.08, "diesel": 0.1, "fuel": 0.03} | {
    f"{part}_{pump}": chance for pump in "abc" for part, chance in [("motor", 0.06), ("seal", 0.04)]
}


def day(draw: random.Random) -> tuple[int, ...]:
    failed = {name: draw.random() < chance for name, chance in CHANCES.items()}
    a, b, c = (failed[f"motor_{pump}"] or failed[f"seal_{pump}"] for pump in "abc")
    no_power = failed["grid"] and (failed["diesel"] or failed["fuel"])
    outage = failed["valve"] or no_power or a + b + (c or failed["grid"]) >= 2
    return *map(int, failed.values()), int(outage)


def main() -> None:
    draw = random.Random(1)
    days = Counter(day(draw) for _ in range(20_000))
    with Path(__file__).with_name("cooling-log.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*CHANCES, "outage", "days"])
        writer.writerows([*state, count] for state, count in days.most_common())


if __name__ == "__main__":
    main()
