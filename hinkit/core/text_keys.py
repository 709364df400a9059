"""The hash of ids that breaks ties, read straight from Arrow's buffers.

It equals pandas's `hash_array`, but importing pandas would be a third of a short command.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from hinkit.core.arrays import Ints, Keys

# SipHash's four constants, mixed with pandas's key.
_START = np.frombuffer(b"somepseudorandomlygeneratedbytes", ">u8") ^ np.frombuffer(
    b"0123456789123456" * 2, "<u8"
)
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(8)], np.uint64)
# So many rows' states stay in the processor's cache.
_BLOCK = 2**14


def offsets_and_bytes(texts: pa.LargeStringArray) -> tuple[Ints, np.ndarray]:
    """Text `n` is the bytes from offset `n` up to the next."""
    _, offsets, data = texts.buffers()
    if not len(texts):
        return np.zeros(1, np.int64), np.empty(0, np.uint8)
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return starts, np.frombuffer(data or b"", np.uint8, starts[-1])


def scramble(value: Any) -> Any:
    """The SplitMix64 finaliser: a bijection whose outputs look independent."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


def text_keys(texts: pa.LargeStringArray) -> Keys:
    """SipHash-2-4 of each text, scrambled."""
    offsets, data = offsets_and_bytes(texts)
    sizes, keys = np.diff(offsets), np.empty(len(texts), np.uint64)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    word_at: Keys = np.ndarray(len(data) + 1, "<u8", padded, strides=1)
    # The longest first, so that those with a word left to read are always the first rows.
    order = np.argsort(-(sizes // 8), kind="stable")
    for rows in np.split(order, range(_BLOCK, len(order), _BLOCK)):
        starts, (words, rest) = offsets[rows], np.divmod(sizes[rows], 8)
        state = np.repeat(_START[:, None], len(rows), axis=1)
        for place in range(words.max(initial=0)):
            longer = np.count_nonzero(words > place)
            _absorb(state[:, :longer], word_at[starts[:longer] + 8 * place])
        last = word_at[starts + 8 * words] & _LOW_BYTES[rest]
        _absorb(state, last | sizes[rows].astype(np.uint64) << np.uint64(56))
        state[2] ^= np.uint64(0xFF)
        _mix(state, 4)
        keys[rows] = scramble(np.bitwise_xor.reduce(state))
    return keys


def _absorb(state: Keys, word: Keys) -> None:
    state[3] ^= word
    _mix(state, 2)
    state[0] ^= word


def _mix(state: Keys, rounds: int) -> None:
    a, b, c, d = state
    quarters = (a, b, 13), (c, d, 16), (c, b, 17), (a, d, 21)
    for total, turned, bits in quarters * rounds:
        total += turned
        _rotate(turned, bits)
        turned ^= total
        if turned is b:
            _rotate(total, 32)


def _rotate(words: Keys, bits: int) -> None:
    high = words >> np.uint64(64 - bits)
    words <<= np.uint64(bits)
    words |= high
