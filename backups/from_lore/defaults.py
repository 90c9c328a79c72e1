"""The settings that may come over from Lore, and whether a stored value is merely Lore's default.

Lore keeps a row for any value that is saved, so a text that was edited and then typed back looks like a change.
"""

import hashlib

# SHA-256 of each default, which is the same from the first release with these settings to v1.3.22.
# Lore's other settings tune another ranking, or name models and features that this server does not share.
DEFAULT_DIGESTS = {
    "lifecycle.guidance.enabled": hashlib.sha256(b"True").hexdigest(),
    "lifecycle.guidance.global": "eedfb6afe4f48a80686979697f7a52f2cef29721cc0d08d1eebaaf44fdfb7762",
    "lifecycle.boot.preamble": "a9e844495c8f27363ad5c126a6bd0ab7d96e1584a3b87ee244f1ac0ca46e7444",
    "lifecycle.startup_recall.preamble": "2f81b68b34619a86d23adf91c68053c436256429af0b4ec7b74e4447de103cbb",
    "lifecycle.prompt_recall.preamble": hashlib.sha256(b"").hexdigest(),
}


def is_lores_default(key: str, value: object) -> bool:
    text = str(value).strip()  # as Lore does before it uses one
    return hashlib.sha256(text.encode(errors="replace")).hexdigest() == DEFAULT_DIGESTS[key]
