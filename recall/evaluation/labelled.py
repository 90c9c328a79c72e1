"""Reading a labelled library: a folder with `queries.jsonl` and, optionally, `memories.jsonl`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError, field_validator, model_validator

from common.errors import Invalid
from common.text import storable
from memories.policy import DEFAULT_PRIORITY
from memories.services import Draft
from memories.uris import Uri
from web.replies import describe_problems

QUERIES_FILE, MEMORIES_FILE = "queries.jsonl", "memories.jsonl"


class Row(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, row: Any) -> Any:
        if not isinstance(row, dict):
            return row
        return {name.strip().lower(): _storable(value) for name, value in row.items() if value is not None}


class LabelledMemory(Row):
    uri: str
    content: str
    disclosure: str = ""
    glossary: list[str] = []
    priority: int = DEFAULT_PRIORITY
    likely_prompts: list[str] = []

    @field_validator("uri")
    @classmethod
    def _normal_uri(cls, uri: str) -> str:
        return str(Uri.parse(uri))

    def draft(self) -> Draft:
        uri = Uri.parse(self.uri)
        return Draft(uri.parent, uri.title, **self.model_dump(exclude={"uri"}))


class Case(Row):
    query: str
    relevant: list[str]
    # With nothing relevant: `near` is on the library's topics and `far` is not.
    kind: Literal["answer", "near", "far"] = "answer"
    project: str = ""

    @field_validator("kind", mode="before")
    @classmethod
    def _any_case(cls, kind: Any) -> Any:
        return kind.strip().lower() if isinstance(kind, str) else kind

    @model_validator(mode="after")
    def _follow_the_labels(self) -> Self:
        self.relevant = [str(Uri.parse(uri)) for uri in self.relevant]
        self.kind = "answer" if self.relevant else "far" if self.kind == "far" else "near"
        return self


@dataclass(frozen=True)
class LabelledLibrary:
    name: str
    memories: Sequence[LabelledMemory] | None  # None: the prompts are about the live library
    cases: Sequence[Case]


def read_library(folder: Path) -> LabelledLibrary:
    files = {file.name.lower(): file for file in folder.iterdir()}
    if QUERIES_FILE not in files:
        raise Invalid(
            f'{folder} has no {QUERIES_FILE}. Each of its lines is like: {{"query": "...", "relevant": ["URI"]}}'
        )
    memories = read_rows(files[MEMORIES_FILE], LabelledMemory) if MEMORIES_FILE in files else None
    return LabelledLibrary(str(folder), memories, read_rows(files[QUERIES_FILE], Case))


def libraries_under(folder: Path) -> list[LabelledLibrary]:
    """Every library in a folder, at any depth and the folder itself included, in the order of their paths."""
    return [read_library(file.parent) for file in sorted(folder.rglob("*")) if file.name.lower() == QUERIES_FILE]


R = TypeVar("R", bound=Row)


def read_rows(file: Path, shape: type[R]) -> list[R]:
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise Invalid(f"{file} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from error
    except OSError as error:
        raise Invalid(f"Cannot read {file}: {error.strerror}.") from error
    rows = []
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                rows.append(shape.model_validate(json.loads(line)))
        except ValidationError as error:
            raise Invalid(f"{file}, line {number}: {describe_problems(error)}") from error
        except (ValueError, RecursionError) as error:
            raise Invalid(f"{file}, line {number} is not JSON ({error}). Put one JSON object on each line.") from error
    if not rows:
        raise Invalid(f"{file} is empty. Put one JSON object on each line.")
    return rows


def _storable(value: Any) -> Any:
    return (
        storable(value) if isinstance(value, str) else list(map(_storable, value)) if isinstance(value, list) else value
    )
