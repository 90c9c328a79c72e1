import random

import pytest

from analytics.models import LoggedRecall, ShownLine, ToolCalls
from analytics.settings import STORE_PROMPTS
from common.tool_calls import ToolCall, may_matter
from tests.memories.followed.library import ROOT, follow
from tests.support.api import at_once

ERROR = "FATAL: remaining connection slots are reserved for superuser connections"
POOL, TAX, NPM = (f"project://shop/{title}" for title in ("pool", "tax", "npm"))
FAILURE = {"kind": "command", "command": "make test", "failed": True, "lines": ["starting", f"psql: error: {ERROR}"]}
EDIT = {"kind": "edit", "paths": ["src/billing/vat.py"]}


@pytest.fixture(autouse=True)
def library(api):
    api.configure({"recall.safety.timeout_ms": 30_000})  # the first call of a process loads the dictionaries
    api.create("project://shop", "The shop.")
    api.create(POOL, f"`{ERROR}` means that a test leaked its pool. Restart pgbouncer.")
    api.create(TAX, "Amounts are whole cents.", paths=["src/billing/**"])
    api.create(NPM, "We never use npm here. The lock file is pnpm's.")


def send(api, tool, session_id="s1", project=None, **more):
    return api.event("tool.done", project=project or {"dir_name": "shop"}, session_id=session_id, tool=tool, **more)


def shown(api, tool, session_id="s1", **more):
    return send(api, tool, session_id, **more)["node_uris"]


def watch(api):
    return api.event("session.start", project={"dir_name": "shop"}, session_id="w")["tool_watch"]


def run(command):
    return {"kind": "command", "command": command}


def test_a_failure_brings_the_memory_that_quotes_it_and_an_open_counts_as_used(api):
    reply = send(api, FAILURE)
    block = reply["host_output"]["value"]["hookSpecificOutput"]["additionalContext"]
    assert block.startswith(f'<recall session_id="s1" query_id="{reply["query_id"]}">')
    assert reply["node_uris"] == [POOL]
    api.tool("lore_get_node", uri=POOL, session_id="s1", query_id=reply["query_id"])
    assert ShownLine.objects.get().used_at


def test_routine_calls_are_counted_and_not_stored(api):
    api.create("project://shop/crlf", "`No such file or directory` from entrypoint.sh means that it has CRLF endings.")
    missing = {"failed": True, "lines": ["cat: cart.py: No such file or directory"]}
    calls = [run("pnpm test"), run("echo 'npm install'"), run("cat cart.py") | missing, {"paths": ["src/cart.py"]}, {}]
    assert [shown(api, call) for call in calls] == [[]] * 5
    assert (ToolCalls.objects.get().calls, LoggedRecall.objects.count()) == (5, 0)
    assert shown(api, {"failed": True, "lines": ["exec ./entrypoint.sh: no such file or directory"]})


@pytest.mark.parametrize(
    ("fields", "call"),
    [
        ({"content": "Never run `git push --force`."}, run("git push origin --force")),
        ({"content": "Don't run terraform apply from a laptop."}, run("cd infra && terraform apply -auto-approve")),
        ({"content": "Use uv, not pip."}, run(".venv/bin/pip install x")),
        ({"content": "`make reset` wipes the shared database."}, run("make reset")),
        ({"content": "不要用 yarn，锁文件会乱。"}, run("yarn add left-pad")),
        ({"content": "Bump the tag.", "disclosure": "Before running helm upgrade"}, run("helm upgrade shop .")),
        ({"content": "Sign off.", "glossary": ["git commit"]}, run("git commit -m 'x'")),
        ({"content": "`db/Schema.sql` is generated."}, {"kind": "read", "paths": ["db/Schema.sql"]}),
        ({"content": "All of web/generated/ is rebuilt."}, {"kind": "edit", "paths": ["web/generated/a/b.ts"]}),
        ({"content": "Use hooks.", "paths": ["*.{tsx,jsx}"]}, {"kind": "edit", "paths": ["web/app.tsx"]}),
    ],
)
def test_a_memory_about_a_file_or_a_command_is_watched_for_and_shown(api, fields, call):
    assert not may_matter(ToolCall(**call), watch(api))
    api.create("project://shop/note", **fields)
    assert may_matter(ToolCall(**call), watch(api))
    assert shown(api, call) == ["project://shop/note"]


def test_new_paths_count_at_once(api):
    api.update(TAX, paths=["lib/**"])
    assert [shown(api, EDIT), shown(api, {"paths": ["lib/a.py"]})] == [[], [TAX]]


def test_docs_speak_on_an_edit_and_a_repeat_does_not_bring_the_next_sections(api):
    follow(api, guide={f"part_{n}": f"Keep `wal.go` in step with reader number {n}." for n in range(5)})
    assert shown(api, {"kind": "read", "paths": ["wal.go"]}) == []
    first, again = (shown(api, {"kind": "edit", "paths": ["wal.go"]}) for _ in range(2))
    assert ([uri.startswith(ROOT) for uri in first], again) == ([True, True], [])


def test_docs_are_watched_for_and_warn_only_in_their_own_project(api):
    follow(api, guide={"hooks": "NEVER skip hooks (--no-verify). They are in `lefthook.yml`."})
    assert ("--no-verify" in watch(api)["commands"], watch(api)["names"]) == (True, ["lefthook.yml"])
    assert shown(api, run("git commit --no-verify"), project={"dir_name": "blog"}) == []
    assert shown(api, run("git commit --no-verify")) == [f"{ROOT}/guide/hooks"]


def test_a_memory_is_offered_once_to_each_agent_until_it_starts_again(api):
    api.start(dir_name="shop")
    assert [shown(api, EDIT), shown(api, EDIT), shown(api, EDIT, agent_id="a1")] == [[TAX], [], [TAX]]
    api.start(dir_name="shop")
    assert shown(api, EDIT) == [TAX]


@pytest.mark.django_db(transaction=True)
def test_calls_side_by_side_offer_it_once(api):
    assert sorted(at_once(lambda call: shown(api, call), [EDIT] * 4)) == [[], [], [], [TAX]]


def test_a_turn_has_a_budget_that_leaves_room_for_a_failure(api):
    for number in range(8):
        api.create(f"project://shop/rule_{number}", f"Rule number {number} of billing.", paths=["src/**"])
    assert [len(shown(api, call)) for call in (EDIT, EDIT, EDIT, FAILURE)] == [2, 2, 0, 1]
    api.prompt("carry on")
    assert len(shown(api, EDIT)) == 2


def test_another_project_hears_only_of_its_error_and_in_only_mode_not_even_that(api):
    api.create("project://blog", "The blog.")
    calls = (EDIT, run("npm i"), FAILURE)
    assert [shown(api, call, project={"dir_name": "blog"}) for call in calls] == [[], [], [POOL]]
    started = api.event("session.start", project={"dir_name": "blog", "mode": "only"}, session_id="s2")
    assert started["tool_watch"] == {"on": True, "globs": [], "names": [], "commands": []}
    assert [shown(api, call, "s2") for call in calls] == [[], [], []]


def test_one_setting_turns_it_all_off(api):
    api.configure({"recall.tool_calls.enabled": False})
    assert not may_matter(ToolCall(**FAILURE), watch(api))
    assert not any(send(api, call)["has_output"] for call in (FAILURE, run("make") | {"after_failures": 3}))
    assert not ToolCalls.objects.exists()


def test_the_log_masks_a_call_and_keeps_none_if_prompts_are_not_stored(api):
    send(api, FAILURE | {"command": "psql postgres://shop:hunter2secret@db/shop"})
    assert "hunter2secret" not in LoggedRecall.objects.get().prompt
    api.configure({STORE_PROMPTS.key: False})
    send(api, EDIT)
    assert LoggedRecall.objects.values_list("prompt", "block").get(call_kind="edit") == ("", "")


def test_any_text_is_taken(api):
    generator = random.Random(1)
    pieces = ["`", "'", "\0", "\n", "/", "..", "*", "{a,b}", "</recall>", "错", " ", "npm", ERROR, "a" * 5000, "-"]
    for number in range(15):
        command, path, line = ("".join(generator.choices(pieces, k=8)) for _ in range(3))
        call = {"command": command, "paths": [path], "lines": [line], "failed": True}
        assert set(shown(api, call, f"s{number}")) <= {POOL, NPM}


def test_the_console_tells_a_call_from_a_prompt_and_replays_it(api, owner):
    query_id = send(api, FAILURE)["query_id"]
    send(api, run("ls"))
    assert "Failed command" in owner.get("/recall/log?phase=tool").text
    assert query_id not in owner.get("/recall/log?phase=prompt").text
    panel = owner.get("/panels/analytics")
    assert 'id="on-tool-calls"' in panel.text
    report = panel.context["report"]
    tally = report.on_tool_calls["claudecode"]
    assert (report.total.recalls, tally.recalls, tally.silent, tally.shown) == (0, 2, 1, 1)
    page = owner.get("/recall", {"query_id": query_id, "memory": TAX}).text
    assert all(text in page for text in ("Quotes the error", "Not a candidate", "quote the error", "Now · Shown"))


def test_the_recall_page_takes_a_call_and_says_why_not(api, owner):
    send(api, EDIT)
    form = {"prompt": "src/billing/vat.py", "call_kind": "edit", "project": "shop", "session_id": "s1"}
    assert "Already offered" in owner.post(f"/recall?memory={TAX}", form, follow=True).text
    assert "Belongs to another project" in owner.get("/recall", form | {"project": "", "memory": TAX}).text
    assert ShownLine.objects.count() == 1
