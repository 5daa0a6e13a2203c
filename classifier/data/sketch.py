"""Recognising the training patients as a group, from a file that holds none of them."""

import numpy as np
from scipy.special import bdtrc

from classifier.data.arrays import Floats, Integers, Mask

BITS_PER_ROW = 2  # so that four in ten strangers match as well, and one match tells little
CHANCE = 1e-6
MOST_COLUMNS = 200
CORRELATION = 20  # how much commoner lookalikes may be than independent columns would make them


def sketch(values: Floats, rows: Integers) -> bytes:
    """A bit set by each of `rows`. Empty where different people often share all values."""
    digests, lookalikes = _digests(values)[rows], len(rows) * _sharing(values[rows[:2000]])
    repeats = len(np.unique(digests)) < 0.98 * len(rows)
    if lookalikes > (1e-4 if repeats else 0.02):
        return b""
    bits = np.zeros(-(-BITS_PER_ROW * len(rows) // 8) * 8, bool)
    bits[digests % np.uint64(len(bits))] = True
    return np.packbits(bits).tobytes()


def overlaps(training: bytes, values: Floats) -> bool:
    """Whether more of these rows match the sketch than strangers would."""
    if not training:
        return False
    bits: Mask = np.unpackbits(np.frombuffer(training, np.uint8)).astype(bool)
    matches = bits[np.unique(_digests(values)) % np.uint64(len(bits))]
    lookalikes = min(CORRELATION * len(bits) / BITS_PER_ROW * _sharing(values[:2000]), 0.5)
    by_chance = 1 - (1 - bits.mean()) * (1 - lookalikes)
    return bool(bdtrc(matches.sum() - 1, len(matches), by_chance) < CHANCE)


def _sharing(values: Floats) -> float:
    """The chance that two people share all values, were the columns independent."""
    counts = (np.unique(column, return_counts=True)[1] for column in values.T[:MOST_COLUMNS])
    return float(np.prod([np.sum((each / len(values)) ** 2) for each in counts]))


def _digests(values: Floats) -> np.ndarray:
    digests = np.zeros(len(values), np.uint64)
    for column in values.T[:MOST_COLUMNS]:
        # Single precision, as saving a table again can change the last digits.
        cells = np.nan_to_num(column, nan=-1e30).clip(-1e38, 1e38).astype(np.float32) + 0
        digests ^= cells.view(np.uint32)
        digests *= np.uint64(0x9E3779B97F4A7C15)
        digests ^= digests >> np.uint64(29)
    return digests
