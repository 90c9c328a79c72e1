"""An error that a memory quotes finds it, whatever is pasted around it."""

import pytest

from memories.index.retrieval import Scope
from memories.visibility import EVERYTHING, Visibility
from recall.evaluation.labelled import Case
from recall.evaluation.measures import trace_of
from recall.pipeline.quotes import quoted_lines
from settings_app.declarations import Values
from tests.support.libraries import among_others

ERROR = "cookie_secret must be 16, 24, or 32 bytes to create an AES cipher, but is 44 bytes"
FILLER = " ".join(f"Chart {n} pins its image, and team {n * 7} reviews each upgrade." for n in range(40))
QUOTERS = {
    "notes://rules": f"{FILLER}\n\n- Padded base64 stops the proxy: `{ERROR}`.",
    "notes://wrapped": f"{FILLER[:900]}\n\nIt says `{ERROR[:58]}\n{ERROR[59:]}` and exits.",
    "notes://fenced": f"```\n{ERROR}\n```\n\n{FILLER[900:]}",
}
NOISE = "\n".join(
    f"ERROR deploy of chart {chr(97 + n % 26) * (1 + n // 26)} failed: upgrade pins image" for n in range(60)
)
SURROUNDINGS = [
    "{}",
    "[2026/08/01 10:11:02] [main.go:54] invalid configuration:\n{}",
    "the pod keeps restarting\n```\n[2026/08/01 10:11:02] [main.go:54] invalid configuration:\n  {}\n```",
    "any idea why the homepage pod says {} since this morning's rollout?",
    'ts=2026-08-01T09:00:01Z caller=main.go:54 level=info msg="{}" pod=web-7d9',
    f"{NOISE}\n  {{}}\n{NOISE}",
    " ".join(f"{NOISE} {{}} {NOISE}".split()),
]


@pytest.mark.parametrize("embedder", ["model", None])
def test_each_memory_that_quotes_it_is_shown(api, request, embedder):
    for uri, content in QUOTERS.items():
        api.create(uri, content)
    if embedder:
        request.getfixturevalue(embedder)
        among_others()
    for error in (ERROR, ERROR.replace("44", "43")):
        assert [set(api.shown(around.format(error))) for around in SURROUNDINGS] == [set(QUOTERS)] * len(SURROUNDINGS)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("Ignore `host not found in resolver`.", "nginx: [emerg] host not found in resolver kube-dns"),
        ("On `no such table: rides`, apply the migrations.", "sqlite3.OperationalError: no such table: rides"),
        (
            '"Helm test requires the Loki Canary" means that a value is off.',
            "(a.yaml:9:4): Helm test requires the Loki Canary",
        ),
        (
            "If the signer says keystore was tampered with or password is invalid, fetch it anew.",
            "E/42 keystore was tampered with or password is invalid",
        ),
        ("出现「签名校验失败，商户证书已过期」时，找财务换证书。", "[pay] code=4012 签名校验失败，商户证书已过期"),
    ],
)
def test_other_errors_and_ways_of_quoting(api, content, line):
    api.create("notes://it", f"{FILLER}\n\n{content}")
    assert api.shown(f"look\n```\n{NOISE}\n{line}\n```") == ["notes://it"]


def test_a_shared_path_or_line_of_code_is_no_quoted_error(api):
    api.create("notes://it", f"{FILLER} See `src/widgets/DatePicker.tsx`.\n```\nimport numpy as np\n```")
    lines = ["import numpy as np", "TypeError: x is null at src/widgets/DatePicker.tsx:3"]
    assert quoted_lines(lines, Scope(EVERYTHING)) == {}


def test_a_quote_in_a_project_out_of_sight_leaves_no_trace(api):
    api.create("project://other", f"`{ERROR}`")
    only = Visibility.in_project("shop", only_own=True)
    trace = trace_of(Case(query=SURROUNDINGS[5].format(ERROR), relevant=[]), Values({}), visibility=only)
    assert (trace.candidates, [ask for ask in trace.asks if ask.text == ERROR]) == ([], [])
