"""Learned rules, as people read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload


@dataclass(frozen=True)
class Rule:
    """An AND of conditions, and the training examples for which it holds."""

    conditions: tuple[str, ...]
    support: int
    """Examples of the described class."""
    unique: int
    """Those of them for which no other rule holds."""
    wrong: int
    """Examples of the other class."""
    rate: float = field(default=float("nan"), compare=False)
    """The chance of the described class where this rule holds, and none of a higher rate does."""

    @property
    def precision(self) -> float:
        """The share of its examples that the rule gets right, or NaN if it has none."""
        examples = self.support + self.wrong
        return self.support / examples if examples else float("nan")

    def __str__(self) -> str:
        return " & ".join(self.conditions) or "always"


@dataclass(frozen=True, repr=False)
class Rules(Sequence[Rule]):
    """A row gets the label `positive` if any of these rules holds, and else `otherwise`."""

    rules: tuple[Rule, ...]
    positive: Any
    otherwise: Any
    others: tuple[Rule, ...] = ()
    """Rules that change no label, but only its chance."""

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Rule, ...]: ...
    def __getitem__(self, index: int | slice) -> Rule | tuple[Rule, ...]:
        return self.rules[index]

    def __len__(self) -> int:
        return len(self.rules)

    def __repr__(self) -> str:
        lines = [f"always {self.otherwise!r}"]
        if self.rules:
            rows = [(str(r.support), str(r.unique), str(r.wrong), str(r)) for r in self.rules]
            heading = f"{self.positive!r} when any of these holds, else {self.otherwise!r}:"
            lines = [heading, *_aligned([("support", "unique", "wrong", "rule"), *rows])]
        if self.others:
            rows = [(str(r.support), str(r.wrong), f"{r.rate:.1%}", str(r)) for r in self.others]
            heading = f"These only change the chance of {self.positive!r}:"
            lines += [heading, *_aligned([("support", "wrong", "rate", "rule"), *rows])]
        return "\n".join(lines)


def _aligned(rows: Sequence[tuple[str, str, str, str]]) -> list[str]:
    width = max(len(figure) for row in rows for figure in row[:3])
    return [f"{a:>{width}} {b:>{width}} {c:>{width}}  {rule}" for a, b, c, rule in rows]
