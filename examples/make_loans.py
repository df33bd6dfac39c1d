#!/usr/bin/env python3
"""Writes loans.csv and applications.csv beside this file. The applicants are made up."""

import csv
from pathlib import Path
from random import Random

HEADER = ["id", "age", "income", "housing", "guarantor", "decision"]
WRONG_LABELS = 0.02


def applicant(number: int, random: Random) -> list[object]:
    age = random.randrange(18, 75)
    income = None if random.random() < 0.05 else random.randrange(10, 90) * 1000
    housing = random.choice(["own", "rent", "family"])
    has_guarantor = random.random() < 0.3
    earns_enough = income is not None and income >= 60_000
    is_granted = (earns_enough and age >= 25) or (housing == "own" and has_guarantor)
    is_granted ^= random.random() < WRONG_LABELS
    decision = "granted" if is_granted else "refused"
    return [number, age, income, housing, "yes" if has_guarantor else "no", decision]


def write(name: str, rows: list[list[object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    random = Random(0)
    rows = [applicant(number, random) for number in range(1, 606)]
    write("loans.csv", [[*HEADER], *rows[:600]])
    write("applications.csv", [[*HEADER[:-1]], *(row[:-1] for row in rows[600:])])
