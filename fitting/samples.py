"""The evidence that the real pipeline finds for labelled prompts, as flat arrays."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from fitting import variants
from memories.index.models import Space
from recall.evaluation.labelled import Case, LabelledLibrary
from recall.evaluation.measures import trace_of
from recall.evaluation.scratch import scratch_library
from recall.pipeline.scoring import FEATURES, Flags, Table
from recall.settings import MAX_DISPLAY_ITEMS
from settings_app.declarations import Values

PLAIN, LIKELY = "plain", "likely prompts"
HALF_LIKELY, TENS_LIKELY = "half with likely prompts", "ten with likely prompts"
MIXED_TENS = "ten, half with likely prompts"
# How much each variant of an agent-like library counts. Any other set counts 1, however many prompts it has.
AGENT_WEIGHTS = {PLAIN: 3.0, "small": 1.0, "buried": 0.3, "paired": 0.3, "projects": 0.5}
LIKELY_WEIGHTS = {LIKELY: 3.0, HALF_LIKELY: 1.0, TENS_LIKELY: 1.5, MIXED_TENS: 0.0}  # the last is only measured
AGENT_WEIGHTS |= LIKELY_WEIGHTS

Indexes = NDArray[np.int64]


@dataclass
class Sample:
    """A row for each candidate of each ask; a pair for each memory that was a candidate of a prompt."""

    name: str
    variant: str
    weight: float
    of_docs: bool = False
    cases: list[Case] = field(default_factory=list)
    uris: list[str] = field(default_factory=list)  # by pair
    _case_of: list[int] = field(default_factory=list)  # by pair
    _pair_of: list[int] = field(default_factory=list)  # by row
    _tables: list[Table] = field(default_factory=list)  # by ask
    _rivals: list[Table] = field(default_factory=list)  # by ask
    _allies: list[Table] = field(default_factory=list)  # by ask

    def ask(self, cases: Iterable[Case], keywords_only: bool) -> None:
        for case in cases:
            trace = trace_of(case, Values({}), keywords_only=keywords_only)
            if trace.degraded and not keywords_only:
                raise RuntimeError(trace.degraded)
            pairs: dict[str, int] = {}
            for evidence in (each for each in trace.evidence if each.of_docs == self.of_docs):
                self._tables.append(evidence.table)
                self._rivals.append(evidence.rivals)
                self._allies.append(evidence.allies)
                self._pair_of += [pairs.setdefault(str(hit.uri), len(self.uris) + len(pairs)) for hit in evidence.hits]
            self.uris += pairs
            self._case_of += [len(self.cases)] * len(pairs)
            self.cases.append(case)

    @property
    def lines(self) -> int:
        """That a prompt is shown at most. A second section needs a second matter, which these prompts seldom have."""
        return 1 if self.of_docs else MAX_DISPLAY_ITEMS.default

    @cached_property
    def table(self) -> Table:
        return np.vstack([np.empty((0, len(FEATURES))), *self._tables])

    @cached_property
    def rivals(self) -> sparse.csr_array:
        """Row by row; the candidates of different asks are never rivals."""
        return _by_ask(self._rivals)

    @cached_property
    def allies(self) -> sparse.csr_array:
        return _by_ask(self._allies)

    @cached_property
    def pair_of(self) -> Indexes:
        return np.array(self._pair_of, int)

    @cached_property
    def case_of(self) -> Indexes:
        return np.array(self._case_of, int)

    @cached_property
    def right(self) -> Flags:
        return np.array(
            [uri in self.cases[case].relevant for uri, case in zip(self.uris, self._case_of, strict=True)], bool
        )


def _by_ask(blocks: Sequence[Table]) -> sparse.csr_array:
    whole = sparse.csr_array(sparse.block_diag(blocks))
    whole.eliminate_zeros()
    return whole


def collect(name: str, libraries: Sequence[LabelledLibrary], space: Space | None, *, agent_like: bool) -> list[Sample]:
    """The samples of one set of libraries. With no space, for keyword-only recall."""
    rng = random.Random(1)
    samples = {variant: Sample(name, variant, weight if agent_like else 1) for variant, weight in AGENT_WEIGHTS.items()}
    for library in libraries:
        cases: dict[str, Sequence[Case]] = {PLAIN: library.cases}
        if agent_like:
            cases["buried"], cases["paired"] = variants.buried(library.cases, rng), variants.paired(library.cases, rng)
            cases["projects"] = variants.in_projects(library, rng)
        with scratch_library(library.memories or [], space):
            for variant, of_variant in cases.items():
                samples[variant].ask(of_variant, space is None)
        for variant, changed in _changed(library, rng) if agent_like else []:
            with scratch_library(changed.memories or [], space):
                samples[variant].ask(changed.cases, space is None)
    return [sample for sample in samples.values() if sample.cases]


def _changed(library: LabelledLibrary, rng: random.Random) -> Iterator[tuple[str, LabelledLibrary]]:
    """The variants that have other memories."""
    yield from (("small", small) for small in variants.small_libraries(library, rng))
    whole = variants.with_likely_prompts(library, 1, rng)
    yield LIKELY, whole
    half = variants.with_likely_prompts(library, 0.5, rng)
    yield HALF_LIKELY, half
    yield from ((TENS_LIKELY, ten) for ten in variants.in_tens(whole, rng))
    yield from ((MIXED_TENS, ten) for ten in variants.in_tens(half, rng))
