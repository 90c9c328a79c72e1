import re

import pytest

from access.runtimes import RUNTIMES
from analytics.models import LoggedRecall
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds
from tests.support.worker import catch_up


def hook(name):
    return "stdout_json", lambda text: {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


def returned(key):
    return "return_value", lambda text: {key: text}


def pi_message(text):
    details = {"source": "lore", "session_id": "s1"}
    return {"message": {"customType": "lore-recall", "content": text, "display": False, "details": details}}


OUTPUTS = {
    "claudecode": (hook("SessionStart"), ("stdout_text", lambda text: text)),
    "codex": (hook("SessionStart"), hook("UserPromptSubmit")),
    "zcode": (hook("SessionStart"), hook("UserPromptSubmit")),
    "openclaw": (returned("appendSystemContext"), returned("prependContext")),
    "hermes": (returned("system_context"), returned("context")),
    "pi": (returned("systemPromptAppend"), ("return_value", pi_message)),
    "opencode": (returned("systemContext"), returned("promptContext")),
    "dsh": (returned("systemContext"), returned("promptContext")),
    "gemini": (hook("SessionStart"), hook("BeforeAgent")),
    "copilot": (("stdout_json", lambda text: {"additionalContext": text}),) * 2,
    "cursor": (
        ("stdout_json", lambda text: {"additional_context": text}),
        ("stdout_json", lambda text: {"continue": True, "additional_context": text}),
    ),
    "agy": (
        ("stdout_json", lambda text: {"injectSteps": [{"systemMessage": {"systemMessage": text}}]}),
        ("stdout_json", lambda text: {"injectSteps": [{"ephemeralMessage": text}]}),
    ),
}


class Holding(str):
    """Equal to any text that holds it."""

    def __eq__(self, other):
        return isinstance(other, str) and str(self) in other

    __hash__ = None


@pytest.fixture
def library(api, model):
    add_refunds(api)
    catch_up()


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_each_runtime_gets_its_own_format(api, library, runtime):
    for name, (mode, value), text in zip(
        ("session.start", "prompt.submit"), OUTPUTS[runtime], ("# Long-term memory", f" | {REFUNDS} | "), strict=True
    ):
        output = api.event(name, runtime.upper(), session_id="s1", prompt=REFUNDS_PROMPT)["host_output"]
        assert output == {"mode": mode, "value": value(Holding(text))}


@pytest.mark.parametrize(
    ("runtime", "name", "prompt"),
    [
        ("mcp", "session.start", ""),
        ("nope", "prompt.submit", REFUNDS_PROMPT),
        ("pi", "nope", REFUNDS_PROMPT),
        ("pi", "prompt.submit", " "),
    ],
)
def test_an_unusable_event_gets_no_output(api, library, runtime, name, prompt):
    assert api.event(name, runtime, prompt=prompt)["host_output"] == {"mode": "none", "value": None}


def test_the_preamble_comes_only_with_a_block(api, library):
    api.configure({"lifecycle.prompt_recall.preamble": "Leads:"})
    block = (
        rf'<recall session_id="s1" query_id="[-0-9a-f]{{36}}">\n[01]\.\d\d \| {REFUNDS} \| zephyrpay · .+\n</recall>'
    )
    assert re.fullmatch(f"Leads:\n\n{block}", api.prompt(REFUNDS_PROMPT))
    assert api.prompt("Why do volcanoes glow at night?") == ""


def test_session_start_gives_guidance_then_boot_nodes_then_the_project(api, library):
    api.ok("PUT", "/browse/boot", {"nodes": {"core://agent": "Be brief.", "core://agent/codex": "Codex only."}})
    for _ in range(2):  # a resumed conversation needs all of it again
        text = api.start(dir_name="tidepool")
        parts = ["# Long-term memory", "### core://agent\n", "Be brief.", "## Memory map", '<recall session_id="boot"']
        assert [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)
        assert "Codex only." not in text


def test_an_empty_store_gets_only_the_guidance_which_is_in_english(api):
    text = api.start(dir_name="tidepool")
    guidance = api.ok("GET", "/lifecycle/guidance")["guidance"]
    assert text == f"{guidance}\n\nThis conversation's session_id is s1"
    assert sum(not character.isascii() for character in text) < 5
    api.configure({"lifecycle.guidance.enabled": False})
    assert api.start() == api.ok("GET", "/lifecycle/guidance")["guidance"] == ""


def test_startup_recall_lists_a_memory_once(api, library):
    text = api.start(dir_name="tidepool-service", repo_name="tidepool")
    assert len(re.findall(r"\| project://tidepool \|", text)) == 1


def test_opencode_gets_its_real_id_and_one_startup_recall(api, library):
    def start():
        reply = api.event("session.start", "opencode", {"dir_name": "tidepool"}, session_id="s1")
        return reply["host_output"]["value"]["systemContext"]

    assert re.search(r'<recall session_id="s1" query_id="\S+" phase="startup">', start())
    assert "</recall>" not in start()
    assert set(LoggedRecall.objects.values_list("client_type", "phase")) == {("opencode", "startup")}


def test_a_session_start_fits_the_hosts_limit_and_names_what_it_left_out(api, library):
    nodes = {"core://agent": "a" * 6000, "core://soul": "好" * 6000, "preferences://user": "Likes tea."}
    results = api.ok("PUT", "/browse/boot", {"nodes": nodes})["results"]
    assert "will be left out" in results[-1]["warnings"][0]
    event = {
        "runtime": {"runtime_family": "hermes"},
        "event": {"name": "session.start"},
        "project": {"dir_name": "tidepool"},
    }
    text = api.ok("POST", "/lifecycle/event", event | {"max_bytes": 9000})["host_output"]["value"]["system_context"]
    assert len(text.encode()) <= 9000
    assert all(part in text for part in ("# Long-term memory", "a" * 6000, "Likes tea.", "</recall>"))
    assert "## Memory map" in text
    assert text.endswith("tools: core://soul")


def test_what_the_host_wrote_is_neither_asked_nor_logged(api):
    add_refunds(api)
    assert api.prompt(f"<task-notification>\n<summary>{REFUNDS_PROMPT}</summary>\n</task-notification>") == ""
    assert not LoggedRecall.objects.exists()
    assert api.prompt(f"<hook_context>{REFUNDS_PROMPT}</hook_context>\n\nWhat is a monad?") == ""
    assert LoggedRecall.objects.get().prompt == "What is a monad?"
