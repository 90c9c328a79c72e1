"""Numbers in the commands' output, which is in English only."""


def counted(count: int, one: str, several: str = "") -> str:
    """`1 file` or `1,200 files`. Give `several` for a phrase that an `s` does not make plural."""
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def memories(count: int) -> str:
    return counted(count, "memory", "memories")
