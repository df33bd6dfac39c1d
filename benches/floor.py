"""The floor: roughly the fewest uniform examples from which any learner could be exact."""

import math
import statistics
from collections import Counter

import numpy as np
from greedy_cover import cover
from harness import Term

BLOCK_WORDS = 256
DRAWS = 5


def floor(n: int, targets: list[set[Term]]) -> int:
    """The larger of the bits that name a target, and the median rows until every term shows."""
    rng = np.random.default_rng(0)
    bits = statistics.median(bits_to_name(n, terms) for terms in targets)
    rows = [rows_to_show(n, terms, rng) for terms in targets for _ in range(DRAWS)]
    return math.ceil(max(bits, statistics.median(rows)))


def bits_to_name(n: int, terms: set[Term]) -> float:
    by_width = Counter(map(len, terms)).items()
    return sum(math.log2(math.comb(math.comb(n, width), count)) for width, count in by_width)


def rows_to_show(n: int, terms: set[Term], rng: np.random.Generator) -> int:
    """Draws rows until each term of a reduced formula has been the only true one."""
    waiting, drawn = np.ones(len(terms), dtype=bool), 0
    while True:
        columns = rng.integers(2**64, size=(n + 1, BLOCK_WORDS), dtype=np.uint64)
        covered = np.array([cover(columns, term) for term in terms])
        holds = np.unpackbits(covered.view(np.uint8), axis=1).astype(bool)
        alone = holds[waiting] & (holds.sum(axis=0) == 1)
        if alone.any(axis=1).all():
            return drawn + int(alone.argmax(axis=1).max()) + 1
        waiting[waiting] = ~alone.any(axis=1)
        drawn += holds.shape[1]
