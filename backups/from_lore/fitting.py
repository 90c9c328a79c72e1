"""The least change that makes one of Lore's values valid here."""

import hashlib
import re
from collections.abc import Container
from itertools import count

from pydantic import TypeAdapter, ValidationError

from backups.format import UNFIT_IN_TITLE
from memories.policy import DEFAULT_PRIORITY, MAX_PRIORITY
from memories.uris import DEFAULT_DOMAIN, DOMAIN, MAX_DEPTH, MAX_URI_CHARS, Uri

MAX_PATH_BYTES = MAX_URI_CHARS - 100  # leaves room for the domain and a suffix
WHOLE_NUMBER = TypeAdapter(int)


def fit_uri(domain: str, path: str) -> Uri:
    if not DOMAIN.fullmatch(domain):
        domain = "_".join(re.findall(r"\w+", domain))[:64] or DEFAULT_DOMAIN
    titles = [UNFIT_IN_TITLE.sub("_", title.strip()) for title in path.split("/") if title.strip()] or ["untitled"]
    path = "/".join([*titles[: MAX_DEPTH - 1], "_".join(titles[MAX_DEPTH - 1 :])]).rstrip("/")
    if len(data := path.encode()) > MAX_PATH_BYTES:
        path = data[: MAX_PATH_BYTES - 8].decode(errors="ignore") + hashlib.sha256(data).hexdigest()[:8]
    return Uri.of(domain, path)


def free_uri(wanted: Uri, taken: Container[Uri]) -> Uri:
    suffixes = ("" if number == 0 else "_lore" if number == 1 else f"_lore_{number}" for number in count())
    return next(uri for suffix in suffixes if (uri := Uri(wanted.domain, wanted.path + suffix)) not in taken)


def fit_priority(priority: object) -> int:
    """An event's snapshot is free JSON, in which 2 may be `2.0` or `"2"`."""
    try:
        return min(max(WHOLE_NUMBER.validate_python(priority), 0), MAX_PRIORITY)
    except ValidationError:
        return DEFAULT_PRIORITY
