"""Draws a seeded sample from the cases of rocsparse-test.

Usage: conformance-sample.py ALL SAMPLE EACH SEED

The program reads its whole file of cases once for each of its tests, which takes minutes with
upstream's 222 MB. The file is a header, and then one `Arguments` struct for each case.
"""

import random
import struct
import sys
from collections import defaultdict
from pathlib import Path

LEADER, TRAILER = b"rocSPARSE\0", b"ROCsparse\0"
# A struct begins with M, N, K, nnz, five block sizes, and a grid's three sides.
SIZES = struct.Struct("12i")
# It ends with the routine, the test's name, its category, and fields that are not read here.
NAMES = struct.Struct("64s64s32s69x")
# Larger matrices take the emulator minutes. A routine that has no smaller one gives its smallest.
MAX_SIDE = 1200


def side(case: bytes) -> int:
    m, n, k, _, *blocks, x, y, z = SIZES.unpack_from(case)
    return int(max(m, n, k, x * y * z) * max(1, *blocks))


def main(source: str, target: str, each: str, seed: str) -> None:
    data = Path(source).read_bytes()
    size = data.index(TRAILER) - len(LEADER)
    first = len(LEADER) + size + len(TRAILER)
    routines: dict[bytes, list[bytes]] = defaultdict(list)
    for start in range(first, len(data), size):
        case = data[start : start + size]
        routine, _, category = NAMES.unpack(case[-NAMES.size :])
        if category.rstrip(b"\0") in (b"quick", b"pre_checkin"):
            routines[routine].append(case)
    draw, drawn = random.Random(int(seed)), [data[:first]]
    for cases in routines.values():
        limit = max(MAX_SIDE, min(map(side, cases)))
        short = [case for case in cases if side(case) <= limit]
        drawn += draw.sample(short, min(int(each), len(short)))
    Path(target).write_bytes(b"".join(drawn))


if __name__ == "__main__":
    main(*sys.argv[1:])
