"""Seeded damage to documents, for testing readers."""

import json

ODD = [None, True, -1, 0, 7, 2**63, -(10**30), 1.5, 1e308, "", "x", "3", [], [[]], {}, {"t": "E"}, "\0\ud800"]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def spoiled(document, rng):
    document = json.loads(json.dumps(document))
    holder, key = rng.choice(list(places(document)))
    holder[key] = rng.choice(ODD)
    if rng.random() < 0.2:
        del holder[key]
    return json.dumps(document).encode()


def mangled(data, rng):
    at = rng.randrange(len(data))
    filling = rng.choice([b"", rng.randbytes(2), str(rng.choice(ODD[:9])).encode(), data[: rng.randrange(20)]])
    return data[:at] + filling + data[at + rng.choice([0, 1, 1, 3, 10**6]) :]
