"""Telling whether something is still the same, without keeping it."""

import json
from hashlib import sha256


def digest(*facts: object) -> str:
    """The same in every process, so it may be stored. A fact that JSON has no type for counts by its `str`.

    A page sends the digest of what it previewed back as its `seal`, and a confirmation holds only for that.
    """
    return sha256(json.dumps(facts, default=str).encode()).hexdigest()
