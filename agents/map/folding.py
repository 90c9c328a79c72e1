"""Choosing the titles that fit into the map's room, and laying them out by parent."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from agents.map.branches import Branch, children_of
from memories.boot import BOOT_URIS
from memories.uris import Uri
from recall.block import inert

FIRST_TITLES = 40  # that each top gets before any branch is unfolded
LEAST_TITLE_BYTES = 5  # with its space. A branch that would not fit even so is never read
MAX_MISFITS = 5  # branches that are read and then do not fit. After these the map is full enough


@dataclass
class Row:
    """A parent's line."""

    branch: Branch
    unlisted: list[Branch]
    listed: list[Branch] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return f"{inert(str(self.branch.uri))}{'' if self.branch.uri.is_root else '/'}:"

    @property
    def more(self) -> str:
        return f" +{left} more" if (left := self.branch.width - len(self.listed)) > 0 else ""


def _cost(text: str) -> int:
    """Its bytes, with each digit counted three times, since numbers take far more tokens than words as long."""
    return len(text.encode()) + 2 * sum(map(str.isdigit, text))


class Outline:
    """The tops are always listed, at least in part. A branch below them is listed whole, or folded to a count."""

    def __init__(self, room: int, opens: Mapping[Uri, int], opened_ids: Collection[int]) -> None:
        self._room = room
        self._limit = max(room // LEAST_TITLE_BYTES, 0)
        self._opened_ids = opened_ids
        self._misfits = 0
        self._rows: dict[Uri, Row] = {}
        self._opens_within: Counter[Uri] = Counter()
        for uri, count in opens.items():
            while not uri.is_root:
                self._opens_within[uri] += count
                uri = uri.parent

    def fill(self, branches: Sequence[Branch]) -> None:
        """From the project at hand and the roots of domains. What room is left at the end goes to the project."""
        tops = list(filter(self._begin, (self._read(branch, self._opened_ids) for branch in branches)))
        self._take_turns(tops, FIRST_TITLES)
        self._unfold_fairly([child for row in tops for child in row.listed])
        for row in tops:
            self._list(row, len(row.unlisted))
        self._take_turns([row for row in tops if not row.branch.uri.is_root], self._limit)

    @property
    def room_left(self) -> int:
        return self._room

    @property
    def listed(self) -> list[Branch]:
        return [child for row in self._rows.values() for child in row.listed]

    def lines(self) -> list[str]:
        rests = {uri: "".join(map(self._label, sorted(row.listed))) + row.more for uri, row in self._rows.items()}
        return [self._rows[uri].heading + rest for uri, rest in sorted(rests.items()) if rest]

    def _unfold_fairly(self, firsts: Sequence[Branch]) -> None:
        """Each branch under a top has an account. The next to unfold is what leaves its account the lowest."""
        spent: Counter[Uri] = Counter()
        account_of = {branch: branch.uri for branch in firsts if branch.width}

        def burden(branch: Branch) -> float:
            return (spent[account_of[branch]] + branch.width) / (1 + self._opens_within[branch.uri])

        while account_of and self._misfits < MAX_MISFITS:
            branch = min(account_of, key=burden)
            account = account_of.pop(branch)
            if children := self._unfold(branch):
                spent[account] += branch.width
                account_of |= {child: account for child in children if child.width}

    def _unfold(self, branch: Branch) -> list[Branch]:
        if branch.is_docs and branch.size == 1:  # the folder's name says as much as a line for its one file would
            return []
        if branch.width * LEAST_TITLE_BYTES + len(str(branch.uri)) > self._room:
            return []
        row = self._read(branch)
        if not self._pay(f"{row.heading}{''.join(map(self._label, row.unlisted))}\n"):
            self._misfits += 1
            return []
        folded = self._label(branch)
        row.listed, row.unlisted = row.unlisted, []
        self._rows[branch.uri] = row
        self._room += _cost(folded) - _cost(self._label(branch))
        return row.listed

    def _read(self, branch: Branch, favoured: Collection[int] | None = None) -> Row:
        children = children_of(branch, self._limit, favoured)
        # The tree may have changed since the branch was counted.
        return Row(branch if len(children) == self._limit else branch._replace(width=len(children)), children)

    def _begin(self, row: Row) -> bool:
        if begun := bool(row.unlisted) and self._pay(f"{row.heading}{row.more}\n"):
            self._rows[row.branch.uri] = row
        return begun

    def _take_turns(self, rows: Sequence[Row], turns: int) -> None:
        for _ in range(turns):
            rows = [row for row in rows if row.unlisted and self._list(row, 1)]

    def _list(self, row: Row, count: int) -> bool:
        if paid := self._pay("".join(map(self._label, row.unlisted[:count]))):
            row.listed += row.unlisted[:count]
            del row.unlisted[:count]
        return paid

    def _pay(self, text: str) -> bool:
        if affordable := (cost := _cost(text)) <= self._room:
            self._room -= cost
        return affordable

    def _label(self, branch: Branch) -> str:
        if branch.size and branch.uri not in self._rows:
            return f" {inert(branch.uri.title)}({branch.size})"
        return "" if branch.uri in BOOT_URIS else f" {inert(branch.uri.title)}"
