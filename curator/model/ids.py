"""New identifiers."""

import os
import time


def new_id() -> str:
    """A UUIDv7 (RFC 9562). Ids that sort by time keep the stores' indexes compact."""
    clock = f"{time.time_ns() // 1_000_000:012x}"
    # Not `random`: applications seed it, and forks share its state.
    noise = os.urandom(10)
    digits = noise.hex()
    variant = "89ab"[noise[9] & 3]
    return f"{clock[:8]}-{clock[8:]}-7{digits[:3]}-{variant}{digits[3:6]}-{digits[6:18]}"
