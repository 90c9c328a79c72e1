"""Matching a memory's `paths` against a file, as editors' rule files and `.gitignore` do."""

from common.patterns import Pattern

BRACES = Pattern(r"\{([^{}]*,[^{}]*)\}", "{")
MAX_ALTERNATIVES = 64


def glob_matches(glob: str, path: str) -> bool:
    """A glob with no inner slash matches at any depth, and one that matches a folder takes all that is in it."""
    names = path.split("/")
    return any(_matches(each, names) for each in _alternatives(glob.replace("\\", "/")))


def _alternatives(glob: str) -> list[str]:
    globs = [glob]
    while len(globs) <= MAX_ALTERNATIVES and any(map(BRACES.search, globs)):
        globs = [each for whole in globs for each in _opened(whole)]
    return globs


def _opened(glob: str) -> list[str]:
    found = BRACES.search(glob)
    return [glob[: found.start()] + each + glob[found.end() :] for each in found[1].split(",")] if found else [glob]


def _matches(glob: str, names: list[str]) -> bool:
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    reached = {0} if "/" in glob.rstrip("/") else set(range(len(names)))  # how many names the parts so far may cover
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(part, names[at])}
        if not reached:
            return False
    return bool(parts)


def _fits(part: str, name: str) -> bool:
    """Web frameworks put brackets in real names, such as `[id]`."""
    wild = [at for at, sign in enumerate(part) if sign in "*?[]"]
    if part == name or not wild:
        return part == name
    if not (name.startswith(part[: wild[0]]) and name.endswith(part[wild[-1] + 1 :])):
        return False
    from fnmatch import fnmatchcase  # only now, since it imports `re`

    return fnmatchcase(name, part)
