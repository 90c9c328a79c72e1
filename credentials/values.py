"""Whether a value that stands where a credential would is one. Patterns are compiled on first use, for the hook."""

import re
from enum import Enum, IntEnum
from itertools import pairwise


class Certainty(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    SURE = 2


class Slot(Enum):
    """What the words before a value make of it."""

    PASSWORD = "password"  # a person may have chosen it
    KEY = "secret"  # a program made it, so a wordy value is more likely its name
    HINT = "possible secret"  # such as a bare `key`, which as often holds an id


JUDGED_CHARS = 120
# For each letter, those that often follow it in English words and in identifiers.
FOLLOWERS = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyz",
        "bcdfgiklmnprstuvwxy aeijlorsuy acehiklorstuy abdeilorsuy abcdefgilmnpqrstvwxy aefilortuy aeghilnorsu "  # noqa: SIM905
        "aeiortu abcdefglmnoprstvxz aeosu aeisu adefilopstuvy abeimopsuy acdefgiklnopstuvy abcdfgijklmnoprstuvwxy "
        "aehiloprstuy lu acdefgiklmnoprstuvy acehiklmopqstuy acehiloprstuwy abcdefgilmnprst aeio aehinors aceipt "
        "eimnopst aeio".split(),
        strict=True,
    )
)
PLACEHOLDER = (
    r"xxxx|XXXX|\*\*\*|\.\.\.|^<[^<>]*>|^<[a-zA-Z_-]+$|\$[{(][A-Za-z_{]+[\w ]|^\$?\{\{|^\$[{(][a-z_]*$"
    r"|^\{[\w.:/~-]*\}|^%\(\w+\)|^(?i:x+$|%\w+%$)"
    r"|(?i:your|example|change[_-]?(?:me|this)|replace|placeholder|redacted|dummy|\[masked)"
)
# Where the credential is, and not the credential: a variable, an attribute, a call, a path or an address.
REFERENCE = (
    r"[$@:&*!]?[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+!?|\$(?:env:)?\w+|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"
    r"|[$(\[{]?[A-Za-z_][\w.:]*[(\[<](?:[\w.,$\[(/-]*[)\]>]*|\D*)|(?:~|\.{0,2}|\$\w+)(?:/[\w.@*-]+)+/?"
    r"|[a-z][a-z0-9+]*://.*|arn:.*|[\w./-]+\.[a-z]{2,4}(?::[\d-]+)?|[A-Z]:\\.*"
)
# Their digits say nothing about a value.
TERM = (
    r"(?i)argon2(?:id|i|d)?|pbkdf2|sha-?\d+|md5|base(?:32|64)|(?:aes|rsa|utf|[ehr]s)-?\d+|ed25519|x509|k[38]s|oauth2"
    r"|auth0|[12]password|2fa|(?<![a-z0-9])(?:v\d+|s3|ec2)(?![a-z0-9])"
)
STOCK = r"(?i)abc123|abcdef|123456|^(?:my|new|old|test)?[_-]?(?:password|secret)\d*$|(?:password|token|hash)\d$"
ORDINARY = (
    r"(?i)true|false|null|none|undefined|string|required|optional|bool(?:ean)?|secretstr|hidden|empty|await|yes|\d{1,5}"
    r"|pass(?:word)?|secret|token|\W+"
)
UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def is_placeholder(value: str) -> bool:
    return bool(re.search(PLACEHOLDER, value))


def is_random(value: str) -> bool:
    """Whether many neighbouring characters are pairs that words do not have.

    Shannon entropy, which scanners use, cannot tell: it is as high for `bert-base-uncased-v2` as for 20 hex digits.
    """
    value = value[:JUDGED_CHARS]
    if len(value) < 8 or " " in value:
        return False
    if re.search(r"(?<![^\W_])(?=\d*[a-fA-F])(?=[a-fA-F]*\d)[0-9a-fA-F]{16,}(?![^\W_])", value):
        return True
    in_words = sum(map(len, re.findall("[A-Z]?[a-z]{3,}", value)))
    if in_words >= len(value) * 0.7 and re.search("[A-Z][a-z]{3}", value):  # camel case, such as `jwtV2Token`
        return False
    pairs = [pair for piece in re.split(r"[-_./:]", re.sub(TERM, "-", value)) for pair in pairwise(piece)]
    odd = sum(_is_odd(*pair) for pair in pairs)
    return odd >= 5 and odd >= len(pairs) * (0.5 if len(pairs) < 15 else 0.4)


def _is_odd(first: str, second: str) -> bool:
    if first.isdigit() and second.isdigit():
        return False
    return (first.islower() and second.isupper()) or second.lower() not in FOLLOWERS.get(first.lower(), "")


def judge(value: str, slot: Slot, *, literal: bool) -> Certainty:
    """A `literal` is quoted, or stands in a command or a URL, so it is neither prose nor a variable of some code."""
    value = value[:JUDGED_CHARS]
    if len(value) < 4 or not value.isascii() or is_placeholder(value):
        return Certainty.NONE
    has_digit = bool(re.search(r"\d", re.sub(TERM, "", value)))
    is_reference = re.fullmatch(REFERENCE, value)
    if re.fullmatch(UUID, value):
        return Certainty.DOUBTFUL
    if is_random(value) and not (is_reference and ("://" in value or (not has_digit and len(value) < 16))):
        return Certainty.DOUBTFUL if slot == Slot.HINT or re.search(STOCK, value) else Certainty.SURE
    if slot == Slot.HINT or re.fullmatch(ORDINARY, value):
        return Certainty.NONE
    if is_reference:
        return Certainty.DOUBTFUL if slot == Slot.PASSWORD and (has_digit or is_random(value)) else Certainty.NONE
    mixed = has_digit and len(value) >= 8 and re.search("[A-Za-z]", value) and " " not in value
    is_variable = not literal and re.fullmatch(r"[a-z]+\d*(?:(?:[A-Z]|_[a-z])[a-z]+\d?)+", value)
    if mixed and not is_variable and not re.search(STOCK, value):
        is_name = re.fullmatch(r"[\w./:@-]+", value) and not (literal and value.isalnum() and len(value) >= 12)
        if slot == Slot.PASSWORD or not is_name:
            return Certainty.SURE
    if slot == Slot.PASSWORD:
        return Certainty.DOUBTFUL if has_digit or literal or re.search(r"\w[!@#$%^&*]", value) else Certainty.NONE
    return Certainty.DOUBTFUL if len(value) >= 8 and (has_digit or literal) and " " not in value else Certainty.NONE
