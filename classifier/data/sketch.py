"""Recognising the training patients as a group, from a file that holds none of them."""

import numpy as np
from scipy.special import bdtrc

from classifier.data.arrays import Floats, Integers, Mask

BITS_PER_ROW = 2  # so that four in ten strangers match as well, and one match tells little
CHANCE = 1e-6
MOST_COLUMNS = 200


def sketch(values: Floats, rows: Integers) -> bytes:
    """A bit set by each of `rows`. Empty where different people could share all values."""
    sample = values[rows[:2000], :MOST_COLUMNS].T
    sharing = [np.sum((np.unique(each, return_counts=True)[1] / len(each)) ** 2) for each in sample]
    if len(rows) * np.prod(sharing) > 1e-4:
        return b""
    bits = np.zeros(-(-BITS_PER_ROW * len(rows) // 8) * 8, bool)
    bits[_digests(values)[rows] % np.uint64(len(bits))] = True
    return np.packbits(bits).tobytes()


def overlaps(training: bytes, values: Floats) -> bool:
    """Whether more of these rows match the sketch than strangers would."""
    if not training:
        return False
    bits: Mask = np.unpackbits(np.frombuffer(training, np.uint8)).astype(bool)
    matches = bits[np.unique(_digests(values)) % np.uint64(len(bits))]
    return bool(bdtrc(matches.sum() - 1, len(matches), bits.mean()) < CHANCE)


def _digests(values: Floats) -> np.ndarray:
    digests = np.zeros(len(values), np.uint64)
    for column in values.T[:MOST_COLUMNS]:
        # Single precision, as saving a table again can change the last digits.
        cells = np.nan_to_num(column, nan=-1e30).clip(-1e38, 1e38).astype(np.float32) + 0
        digests ^= cells.view(np.uint32)
        digests *= np.uint64(0x9E3779B97F4A7C15)
        digests ^= digests >> np.uint64(29)
    return digests
