"""Spoiling input with its structure in mind, since few changed bytes get past a checksum or a JSON parser."""

import copy
import json
import math

NUMBERS = [0, 1, -1, 2, 3, 64, 100, 1000, 20_000, 10**6, 10**7, 2**31, 2**53, 2**63, 2**64, 10**400]
NUMBERS += [0.5, 1e-4, 1e-6, 5e-324, 1e15, 3e38, 1e39, 1e200, 1.7e308, math.inf, math.nan]
TEXTS = ["", " ", "\0", "\ud800", "\x1b[31m", "##[error]", "::stop", "`|<b>\n", "é" * 80, "x" * 100_000]
ODDITIES = [None, True, False, [], {}, [[]], {"": None}, *NUMBERS, *TEXTS]
SCRAPS = [b"\0", b"\xff", b"\n", b"\r\n", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\\ud800", b"1e999", b"9" * 5000]
SCRAPS += [b"\xff" * 8, b"[" * 5000, b'{"a":' * 5000, b'"', b",", b"-"]


def spoil_bytes(random, data, scraps=SCRAPS, longest=2**20):
    start = random.randint(0, len(data))
    end = start + random.choice((0, 1, 1, 2, 4, 16, 200))
    piece = data[start:end]
    match random.randrange(7):
        case 0:
            return data[:start]
        case 1:
            piece = b""
        case 2:
            piece = random.randbytes(len(piece))
        case 3:
            piece = bytes(byte ^ 1 << random.randrange(8) for byte in piece)
        case 4:
            piece = random.choice(scraps)
        case 5:
            piece = data[random.randint(0, len(data)) :][:200]
        case 6:  # where time grows faster than the input, this shows it
            piece = random.choice((piece, b"".join(random.choices(scraps, k=random.randint(1, 3)))))
            piece *= random.choice((2, 30, 1000, (longest - len(data)) // max(len(piece), 1)))
    return (data[:start] + piece + data[end:])[:longest]


def spoil_value(random, value):
    """A copy with one part changed, removed or repeated. The parts that did not change are shared."""
    if not (isinstance(value, list | dict) and value) or random.random() < 0.04:
        return _other(random, value)
    value = copy.copy(value)
    key = random.choice(list(value)) if isinstance(value, dict) else random.randrange(len(value))
    match random.randrange(30):
        case 0:
            del value[key]
        case 1 if isinstance(value, list):
            room = 2**20 // len(json.dumps(value[key]))
            value += [value[key]] * min(room, random.choice((1, 8, 50, 900, 9000)))
        case 1:
            value[random.choice([*TEXTS, "type", "debug", "discard", "summary"])] = value[key]
        case _:
            value[key] = spoil_value(random, value[key])
    return value


def _other(random, value):
    if random.random() < 0.2:
        return random.choice(ODDITIES)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return random.choice(
            (value + 1, value - 1, -value, *random.sample(NUMBERS, 5), -random.choice(NUMBERS))
        )
    if isinstance(value, str):
        return random.choice((value.upper(), value[1:], value + random.choice(TEXTS), random.choice(TEXTS)))
    return random.choice(ODDITIES)


def spoil_json(random, text):
    try:
        value = json.loads(text)
        for _ in range(random.choice((1, 1, 2, 4))):
            value = spoil_value(random, value)
        spoilt = json.dumps(value).encode()
    except (ValueError, RecursionError):
        return spoil_bytes(random, text)
    return spoil_bytes(random, spoilt) if random.random() < 0.1 else spoilt


def spoil_lines(random, text):
    """One line of JSON lines, which is sometimes added as a new one."""
    lines = text.split(b"\n")
    at = random.randrange(len(lines))
    lines[at : at + (random.random() < 0.8)] = [spoil_json(random, lines[at])]
    return b"\n".join(lines)
