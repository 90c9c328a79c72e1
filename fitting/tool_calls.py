"""Fitting the weights of a failure's words on labelled tool calls, and measuring all of recall on tool calls."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from analytics.tool_calls import Offered
from client.hook.shell import Command
from client.hook.telling import telling_lines
from common.tool_calls import COMMAND, EDIT, ToolCall
from fitting.repositories import follow
from memories.models import Node
from memories.visibility import Visibility
from recall.evaluation.labelled import Row, read_rows
from recall.evaluation.scratch import scratch_library
from recall.pipeline.scoring import Table
from recall.pipeline.selection import Verdict
from recall.settings import MIN_DISPLAY_SCORE
from recall.tools.calls import cleaned
from recall.tools.failures import WEIGHTS_FILE, Sharer, Signs, sharers
from recall.tools.leads import Lead, Reason, own_scopes
from recall.tools.selection import select
from recall.tools.services import leads_for

RIDGE = 0.3
SILENT_SHARE = 0.97  # of the routine failures that have any candidate


class LabelledCall(Row):
    tool: str
    input: dict[str, str]
    output: str
    failed: bool
    answers: list[str]  # a section that holds one of these phrases is relevant

    def as_sent(self) -> ToolCall:
        if "file_path" in self.input:
            return ToolCall(EDIT, paths=[self.input["file_path"]])
        command = Command(self.input["command"])
        lines = [] if command.prints_files() else telling_lines(self.output, set())
        return cleaned(ToolCall(COMMAND, command.outline(), failed=self.failed, lines=lines))

    def is_answered_by(self, node: Node) -> bool:
        return any(phrase.strip() in node.content for phrase in self.answers)


class Trial(NamedTuple):
    repository: str
    label: LabelledCall
    by_rule: list[Lead]
    sharers: list[Sharer]

    @property
    def table(self) -> Table:
        return np.array([[*sharer.signs, 1] for sharer in self.sharers]).reshape(-1, len(Signs._fields) + 1)


def refit_tool_calls(sets: Sequence[Path], checkouts: Path) -> None:
    trials = [trial for folder in sets for trial in _collect(folder, checkouts / folder.name)]
    click.echo("Each repository with weights that were fitted without it:")
    outcomes = {}
    for name in (folder.name for folder in sets):
        held_out = _fit([trial for trial in trials if trial.repository != name] or trials)
        outcomes[name] = [(trial.label, _shown(trial, held_out)) for trial in trials if trial.repository == name]
    outcomes["all"] = [row for rows in outcomes.values() for row in rows]
    for name, rows in outcomes.items():
        hit = np.mean([any(map(label.is_answered_by, shown)) for label, shown in rows if label.answers])
        silent = np.mean([not shown for label, shown in rows if not label.answers])
        click.echo(f"{name:20} hit {hit:.3f}  silent {silent:.3f}")
    weights = dict(zip([*Signs._fields, "intercept"], _fit(trials).round(2).tolist(), strict=True))
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")
    click.echo(f"\nWrote {WEIGHTS_FILE}")


def _collect(labels: Path, checkout: Path) -> list[Trial]:
    trials = []
    with scratch_library([], None):
        follow(checkout, [])
        visibility = Visibility.in_project(checkout.name)
        for label in read_rows(labels / "events.jsonl", LabelledCall):
            call = label.as_sent()
            by_rule = [lead for lead in leads_for(call, visibility) if lead.reason != Reason.WORDS]
            found = [sharer for scope in own_scopes(visibility) for sharer in sharers(call, scope)]
            trials.append(Trial(labels.name, label, by_rule, found))
    return trials


def _fit(trials: Sequence[Trial]) -> Table:
    """Logistic regression, moved so that the default threshold keeps nearly all routine failures silent."""
    table = np.vstack([trial.table for trial in trials])
    right = np.array([trial.label.is_answered_by(sharer.node) for trial in trials for sharer in trial.sharers])
    penalty = np.array([RIDGE] * len(Signs._fields) + [0])

    def objective(weights: Table) -> tuple[float, Table]:
        odds = table @ weights
        loss = (np.logaddexp(0, odds) - right * odds).sum() + penalty @ weights**2 / 2
        return loss, table.T @ (expit(odds) - right) + penalty * weights

    bounds = [(0, None)] * len(Signs._fields) + [(None, None)]
    weights: Table = minimize(objective, np.zeros(len(penalty)), jac=True, bounds=bounds).x
    if routine := [(trial.table @ weights).max() for trial in trials if trial.sharers and not trial.label.answers]:
        weights[-1] += logit(MIN_DISPLAY_SCORE.default) - np.quantile(routine, SILENT_SHARE)
    return weights


def _shown(trial: Trial, weights: Table) -> list[Node]:
    scored = zip(trial.sharers, (trial.table @ weights).tolist(), strict=True)
    leads = [*trial.by_rule, *(Lead(sharer.node, Reason.WORDS, odds, []) for sharer, odds in scored)]
    judged = select(leads, MIN_DISPLAY_SCORE.default, Offered(), failed=trial.label.failed)
    return [lead.node for lead in judged if lead.verdict == Verdict.SHOWN]
