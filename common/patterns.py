"""Regular expressions for the code that the hook runs, where importing `re` would add half to its time."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re


class Pattern:
    """Each match holds one of the `clues`, which are in lower case. A text with none of them is not searched."""

    def __init__(self, source: str, *clues: str) -> None:
        self.source, self.clues = source, clues

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled().search(text) if self._may_match(text) else None

    def findall(self, text: str) -> list[str]:
        return self._compiled().findall(text) if self._may_match(text) else []

    def sub(self, replacement: str, text: str) -> str:
        return self._compiled().sub(replacement, text) if self._may_match(text) else text

    def _may_match(self, text: str) -> bool:
        return not self.clues or any(map(text.casefold().__contains__, self.clues))

    def _compiled(self) -> re.Pattern[str]:
        import re

        return re.compile(self.source)
