"""Seeded input files of every kind that the commands read, made on first use."""

import gzip
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from harness import Mdnf, Shape

TOWNS = np.array(["Ely", "Hull", "Bath", "York", "Leeds", "Wells", "Derby", "Ripon"])


class Inputs:
    def __init__(self, mdnf: Mdnf, folder: Path, seed: int) -> None:
        self.mdnf, self.folder, self.seed = mdnf, folder, seed

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            make(path)
        return path

    def written(self, name: str, lines: Callable[[], Iterable[str]]) -> Path:
        return self.made(name, lambda path: path.write_text("\n".join(lines()) + "\n"))

    def formula(self, n: int, t: int, k: int, offset: int = 0, signed: bool = False) -> Path:
        options = ["--vars", n, "--terms", t, "--width", k, "--seed", self.seed + offset]
        return self.made(
            f"{Shape(n, t, [k])}-{offset}-{signed}.dnf",
            lambda path: self.mdnf.run("generate", *options, *["--signed"] * signed, "-o", path),
        )

    def bits(self, formula: Path, rows: int, *options: object) -> Path:
        return self.made(
            "_".join(map(str, [formula.stem, rows, *options])) + ".csv",
            lambda path: self.mdnf.run("sample", formula, "--rows", rows, *options, "-o", path),
        )

    def gzipped(self, plain: Path) -> Path:
        return self.made(
            f"{plain.name}.gz", lambda path: path.write_bytes(gzip.compress(plain.read_bytes(), 1))
        )

    def pla(self, table: Path) -> Path:
        def lines() -> Iterable[str]:
            header, *rows = table.read_text().splitlines()
            yield from [f".i {header.count(',')}", ".o 1", ".type fr"]
            yield from (f"{row[:-1:2]} {row[-1]}" for row in rows)

        return self.written(f"{table.stem}.pla", lines)

    def typed(self, rows: int, groups: int, suffix: str = "csv", shops: int = 20) -> Path:
        """Groups of a real number, a whole number, a town and a shop. One label in 20 is wrong."""

        def lines() -> Iterable[str]:
            random = np.random.default_rng(self.seed)
            columns: list[Any] = []
            for _ in range(groups):
                columns += [random.normal(50, 15, rows).round(3), random.integers(18, 90, rows)]
                columns += [random.choice(TOWNS, rows), random.integers(0, shops, rows)]
            income, age, town, shop = columns[:4]
            label = (income > 61.5) & (town != "Ely") | (age < 31) & (town == "Bath") | (shop == 3)
            label ^= random.random(rows) < 0.05
            cells = [list(map(str, column.tolist())) for column in columns]
            cells[3::4] = [[f"s{cell}" for cell in column] for column in cells[3::4]]
            names = [f"c{place}" for place in range(len(cells))]
            if suffix == "csv":
                yield ",".join([*names, "y"])
            else:
                words = [",".join(TOWNS), ",".join(f"s{shop}" for shop in range(shops))]
                kinds = ["numeric", "numeric", *(f"{{{values}}}" for values in words)] * groups
                yield "@relation shops"
                yield from map("@attribute {} {}".format, names, kinds)
                yield from ["@attribute y {no,yes}", "@data"]
            yield from map(",".join, zip(*cells, np.where(label, "yes", "no"), strict=True))

        return self.written(f"typed-{rows}-{groups}-{shops}.{suffix}", lines)

    def libsvm(self, rows: int, features: int) -> Path:
        """Thirty words a row, of Zipf's frequencies, as in a bag of words."""

        def lines() -> Iterable[str]:
            random = np.random.default_rng(self.seed)
            for drawn in (features ** random.random((rows, 30))).astype(int).tolist():
                words = set(drawn)
                label = {2, 5} <= words or {1, 3, 9} <= words or 40 in words
                yield " ".join([str(int(label)), *(f"{word}:1" for word in sorted(words))])

        return self.written(f"words-{rows}-{features}.svm", lines)

    def graph(self, groups: int) -> Path:
        """Groups of eight vertices, each joined into a clique."""

        def lines() -> Iterable[str]:
            members = np.random.default_rng(self.seed).integers(0, 4 * groups, (groups, 8))
            for group in map(set, members.tolist()):
                yield from (f"{u} {v}" for u in group for v in group if u < v)

        return self.written(f"graph-{groups}.txt", lines)

    def model(self, table: Path) -> Path:
        return self.made(
            f"{table.stem}.json", lambda path: self.mdnf.run("learn", table, "-q", "-o", path)
        )
