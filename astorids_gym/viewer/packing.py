"""Tables of slowly changing numbers, laid out so that gzip makes them small. `web/replay.js` reads the same.

Each column is rounded to whole numbers of its last decimal and replaced by its changes from row to row,
with the sign moved to the lowest bit. The bytes are a flag for each column that is not all zeros, and then
the lowest bytes of all those columns' changes, their second bytes, their third and their fourth.
"""

import numpy as np

from astorids_gym.core.game import Array

LARGEST = 2.0**30
BLOCK = 16  # columns at a time, which stay in the processor's cache


def pack(table: Array, decimals: Array) -> bytes:
    used = table.any(axis=0)
    columns, scales = np.flatnonzero(used), (10.0**decimals).astype(np.float32)
    planes = np.empty((4, len(columns), len(table)), np.uint8)
    for start in range(0, len(columns), BLOCK):
        block = columns[start : start + BLOCK]
        scaled = np.rint(table.T[block] * scales[block, None])
        changes = np.fmin(np.fmax(scaled, -LARGEST), LARGEST).astype("<i4", order="C")  # no NaN either
        changes[:, 1:] -= changes[:, :-1]
        changes = (changes << 1) ^ (changes >> 31)
        for byte, plane in enumerate(planes):
            plane[start : start + BLOCK] = changes >> 8 * byte
    return b"".join((used.tobytes(), planes.ravel().data))


def unpack(packed: memoryview, rows: int, decimals: Array) -> tuple[Array, memoryview]:
    """The table, and the bytes that follow it. Raises `ValueError` if there are too few."""
    columns = len(decimals)
    used = np.frombuffer(packed, np.uint8, columns) != 0
    planes = np.frombuffer(packed[columns:], np.uint8, 4 * rows * used.sum()).reshape(4, -1)
    changes = np.ascontiguousarray(planes.T).view("<u4").reshape(used.sum(), rows)
    whole = ((changes >> 1) ^ -(changes & 1)).cumsum(axis=1, dtype=np.uint32).view(np.int32)
    table = np.zeros((rows, columns), np.float32)
    table[:, used] = whole.T / 10.0 ** decimals[used]
    return table, packed[columns + planes.size :]
