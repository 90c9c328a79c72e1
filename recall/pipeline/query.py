from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from memories.index.retrieval import CANDIDATES
from memories.visibility import EVERYTHING, Visibility


@dataclass(frozen=True)
class Query:
    """What the pipeline is asked. None stands for the value in the settings."""

    prompt: str
    domain: str = ""
    visibility: Visibility = EVERYTHING
    threshold: float | None = None
    max_items: int | None = None
    candidates: int = CANDIDATES
    show_boot: bool = False
    opened: Mapping[str, int] = field(default_factory=dict)  # the version that the agent has read, by node UUID
    already_shown: frozenset[str] = frozenset()  # URIs
    literal: bool = False  # a search, which takes even "ok" at its word
    written_only: bool = False  # no section of followed docs is a candidate
    keywords_only: bool = False  # as if the embedder were down
    exact: bool = False  # retrieval takes no short cut

    @classmethod
    def in_project(cls, project: str, prompt: str) -> Self:
        """Where the project at hand has one name, which is blank for none."""
        return cls(prompt, visibility=Visibility.in_project(project))
