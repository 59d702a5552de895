"""A history as bytes, so that the next night can start from it."""

import io
import json
import zlib

import numpy as np

from triage.stats.history import History
from triage.stats.outages import OpenOutage, OutageWatch

# Raise it whenever the same nights would give another history or other events.
# Snapshots of other versions are not used, so the next `derive` replays every night.
VERSION = 4
FASTEST = 1


def to_bytes(history: History) -> bytes:
    ongoing = [
        (
            each.signature,
            each.first_night,
            each.nights,
            each.waited,
            each.quiet_since,
            [*each.victims.items()],
            [*each.cleared],
        )
        for each in history.watch.ongoing
    ]
    watch = np.frombuffer(
        json.dumps([history.watch.usual, history.watch.usual_at_first, ongoing]).encode(), np.uint8
    )
    archive = io.BytesIO()
    np.savez(archive, series=history.series, stretches=history.stretches, shifts=history.shifts, watch=watch)
    return zlib.compress(archive.getbuffer(), FASTEST)


def from_bytes(snapshot: bytes) -> History:
    with np.load(io.BytesIO(zlib.decompress(snapshot))) as arrays:
        usual, usual_at_first, ongoing = json.loads(arrays["watch"].tobytes())
        outages = [
            OpenOutage(signature, first_night, nights, waited, quiet_since, dict(victims), set(cleared))
            for signature, first_night, nights, waited, quiet_since, victims, cleared in ongoing
        ]
        watch = OutageWatch(usual, usual_at_first, outages)
        return History(arrays["series"], arrays["stretches"], arrays["shifts"], watch)
