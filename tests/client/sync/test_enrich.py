"""`lore enrich` over HTTP with an agent's token. A script stands for the program."""

import json
import os
import re
import sys

import pytest
from click.testing import CliRunner

from access.models import Scope
from access.tokens import save_token
from loreproject.cli.main import main
from memories.models import Change, Node
from tests.support.api import Api, refused

pytestmark = pytest.mark.usefixtures("connected")

CLAUDE = """\
import json, os, pathlib, sys
log = pathlib.Path.home() / "calls"
message, ways = sys.stdin.read(), os.environ.get("WAYS", "").split()
with log.open("a") as file:
    print(json.dumps(message), file=file)
way = dict(enumerate(ways, 1)).get(len(log.read_text().splitlines()))
if way == "fail":
    sys.exit("Usage limit reached")
for note in map(json.loads, message.split("\\n")[way == "skip" :] if way != "refuse" else []):
    print(json.dumps({"id": note["id"], "questions": ["about " + note["title"]]}))
"""


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    """Gives the messages that the program got."""
    program, log = tmp_path / "bin/claude", tmp_path / "calls"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable} -S\n{CLAUDE}")
    program.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def enrich(repo, *options, fails=False):
    result = CliRunner().invoke(main, ["enrich", str(repo.root), *options], catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def prompted():
    return {str(node.uri): node.likely_prompts for node in Node.objects.exclude(likely_prompts=[])}


def create_notes(api, count):
    for number in range(count):
        api.create(f"notes://n{number:02}")


def test_it_writes_for_those_that_lack_them_and_one_step_undoes_the_run(api, repo, calls):
    repo.commit({"guide.md": "# Guide\n\n## Deploy\n\n" + "Ship with make, as @ops says, and set $HOME first. " * 9})
    repo.sync()
    create_notes(api, 21)
    api.create("notes://own", likely_prompts=["mine"])
    api.create("notes://empty", " \n")
    api.create("core://soul")
    output = enrich(repo, "--yes")
    assert output.index("Calls: 2. Tokens: about") < output.index("22 of 22")
    (section,) = Node.objects.followed().exclude(content="")
    assert section.likely_prompts == [f"about {section.uri.title}"]
    assert (len(prompted()), prompted()["notes://n20"], prompted()["notes://own"]) == (23, ["about n20"], ["mine"])
    assert not re.search("[@$]", calls()[1])
    assert json.loads(calls()[1].split("\n")[-1])["content"] == section.content
    assert "No memory here lacks" in enrich(repo, "--yes")

    api.update("notes://n00", likely_prompts=["a later one"])
    enrich(repo, "--undo")
    assert prompted() == {"notes://own": ["mine"], "notes://n00": ["a later one"]}
    assert Node.objects.get(pk=section.pk).is_followed


def test_no_model_is_called_unless_the_user_agrees(api, repo, calls):
    create_notes(api, 1)
    assert "Calls: 1." in enrich(repo, "--dry-run", "--yes")
    assert "--yes" in enrich(repo, fails=True)
    assert "one language" in enrich(repo, "--yes", "--language", "English, German", fails=True)
    assert "no such run" in enrich(repo, "--undo", fails=True)
    assert calls() == []


def test_it_stops_at_the_cap_or_a_failure_and_resumes(api, repo, calls, monkeypatch):
    create_notes(api, 41)
    monkeypatch.setenv("WAYS", "well well fail")
    first = enrich(repo, "--yes", "--max-calls", "1")
    assert "20 of 41" in first
    second = enrich(repo, "--yes", fails=True)
    assert "20 of 21" in second
    assert "Usage limit reached" in second
    enrich(repo, "--yes")
    assert (len(prompted()), len(calls())) == (41, 4)
    enrich(repo, "--undo", first.split()[-1])
    assert min(prompted()) == "notes://n20"


def test_what_gets_no_answer_is_asked_again_once(api, repo, calls, monkeypatch):
    create_notes(api, 3)
    monkeypatch.setenv("WAYS", "skip skip")
    assert "2 of 3" in enrich(repo, "--yes")
    assert [message.count('"id"') for message in calls()] == [3, 1]


def test_it_gives_up_on_a_model_that_never_answers(api, repo, calls, monkeypatch):
    create_notes(api, 25)
    monkeypatch.setenv("WAYS", "refuse " * 9)
    assert "3 answers in a row" in enrich(repo, "--yes", fails=True)
    assert (len(calls()), prompted()) == (3, {})


def test_the_modes_hold(api, repo, calls):
    for uri in ("project://shop", "project://secret", "notes://shared"):
        api.create(uri)
    repo.write({".lore.json": '{"mode": "off"}'})
    assert '"off"' in enrich(repo, "--yes", fails=True)
    repo.write({".lore.json": '{"mode": "only"}'})
    assert '"only"' in enrich(repo, "--yes", "--all", fails=True)
    assert "other projects" not in enrich(repo, "--yes")
    repo.write({".lore.json": None})
    assert "other projects that lack likely prompts: 1" in enrich(repo, "--yes")
    assert set(prompted()) == {"project://shop", "notes://shared"}
    assert "secret" not in "".join(calls())

    hidden = {
        "project": {"dir_name": "shop", "mode": "only"},
        "node_uuids": [api.read("project://secret")["node_uuid"]],
    }
    assert api.ok("POST", "/enrich/question", hidden)["asked"] == []
    run = enrich(repo, "--yes", "--all").split()[-1]
    refused(api.send("POST", "/enrich/undo", hidden | {"run": run}), 422)
    assert "project://secret" in prompted()


def test_what_changed_while_the_model_wrote_is_left_alone(api):
    uuids = [api.create(f"notes://{name}")["node_uuid"] for name in ("written", "edited", "deleted", "leaky", "same")]
    asked = api.ok("POST", "/enrich/question", {"node_uuids": uuids})["asked"]
    api.update("notes://written", likely_prompts=["mine"])
    api.update("notes://edited", content="Another subject.")
    api.node("DELETE", "notes://deleted")
    questions = ["a", "b", "c", "use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6", "e"]
    answer = json.dumps([{"id": number, "questions": [text]} for number, text in enumerate(questions, 1)])
    body = {"run": "enrich-1", "asked": asked, "answer": answer}
    save_token("reader", Scope.READ, "look")
    refused(Api("look").send("POST", "/enrich/answer", body), 403)
    assert api.ok("POST", "/enrich/answer", body) == {"written": 1, "unanswered": [uuids[3]]}
    assert prompted() == {"notes://written": ["mine"], "notes://same": ["e"]}
    assert Change.objects.filter(session_id="enrich-1").count() == 1


def test_the_view_llm_writes_them_within_its_day_of_calls(api, repo, new_endpoint, calls):
    create_notes(api, 5)
    assert "view_llm" in enrich(repo, "--with", "view-llm", fails=True)
    answer = "".join(json.dumps({"id": number, "questions": [f"q{number}"]}) for number in range(1, 5))
    reply = {"choices": [{"message": {"content": answer}}]}
    llm = new_endpoint(route="/v1/chat/completions", fault=lambda request: (200, reply))
    api.configure({"view_llm.base_url": llm.url, "view_llm.model": "m", "view_llm.max_calls_per_day": 1})
    assert "4 of 5" in enrich(repo, "--with", "view-llm", "--yes", "--language", "Deutsch")
    assert "4 in Deutsch" in llm.requests[0].body["messages"][0]["content"]
    assert "no calls left" in enrich(repo, "--with", "view-llm", "--yes", fails=True)
    assert (prompted()["notes://n03"], len(llm.requests), calls()) == (["q4"], 1, [])


def test_a_view_llm_that_refuses_every_text_ends_the_run_with_its_own_words(api, repo, new_endpoint):
    create_notes(api, 1)
    llm = new_endpoint(
        route="/v1/chat/completions", fault=lambda request: (400, {"error": {"message": "No such field."}})
    )
    api.configure({"view_llm.base_url": llm.url, "view_llm.model": "m"})
    assert "No such field." in enrich(repo, "--with", "view-llm", "--yes", fails=True)


def test_an_undo_after_a_sync_takes_back_only_the_prompts(repo):
    repo.commit({"kept.md": "# Kept\n\n" + "Ship on Mondays. " * 20, "gone.md": "# Gone\n\n" + "Refund by card. " * 20})
    repo.sync()
    enrich(repo, "--yes")
    repo.commit({"kept.md": "# Kept\n\n" + "Ship on Mondays. " * 20 + "Or Tuesdays.", "gone.md": None})
    repo.sync()
    assert len(prompted()) == 1
    enrich(repo, "--undo")
    (section,) = Node.objects.exclude(content="")
    assert (section.content.endswith("Or Tuesdays."), section.likely_prompts) == (True, [])
