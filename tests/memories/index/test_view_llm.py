import json

import pytest

from memories.index.llm.writer import write_due_views
from memories.index.models import ViewVector, WrittenViews
from tests.support.api import at_once, refused
from tests.support.worker import catch_up

VIEWS = {"gists": ["Birds live in the tower.", "鸟住在塔里。"], "questions": ["where do falcons sleep", "猎鹰睡在哪里"]}
ANSWER = f"<think>{{hm}}</think>Here it is:\n```json\n{json.dumps(VIEWS)}\n```"
APIS = {
    "openai_compatible": ("/v1/chat/completions", lambda text: {"choices": [{"message": {"content": text}}]}),
    "anthropic": ("/v1/messages", lambda text: {"content": [{"type": "thinking"}, {"type": "text", "text": text}]}),
    "openai_responses": (
        "/v1/responses",
        lambda text: {"output": [{"type": "reasoning"}, {"type": "message", "content": [{"text": text}]}]},
    ),
}


def answering(text, provider="openai_compatible"):
    return lambda request: (200, APIS[provider][1](text))


def connect(api, new_endpoint, provider="openai_compatible"):
    llm = new_endpoint(route=APIS[provider][0], fault=answering(ANSWER, provider))
    api.configure(
        {"view_llm.provider": provider, "view_llm.base_url": llm.url, "view_llm.model": "m", "view_llm.api_key": "key"}
    )
    return llm


@pytest.fixture
def llm(api, endpoint, new_endpoint):
    api.create("notes://1", "Kestrels nest up there.")
    catch_up()
    return connect(api, new_endpoint)


def work():
    write_due_views()
    catch_up()


def status(api):
    return api.ok("GET", "/health")["view_llm"]


@pytest.mark.parametrize("provider", APIS)
def test_written_views_are_embedded_beside_the_plain_ones(api, endpoint, new_endpoint, provider):
    llm = connect(api, new_endpoint, provider)
    api.create("notes://1", "Kestrels nest up there.")
    api.create("core://soul", "A boot node needs none.")
    work()
    work()
    assert {*VIEWS["gists"], *VIEWS["questions"], "Kestrels nest up there."} <= set(endpoint.texts)
    (request,) = llm.requests
    assert "key" in request.headers["x-api-key" if provider == "anthropic" else "authorization"]
    assert "Wrote views" in api.ok("POST", "/settings/test", {"section": "view_llm"})["detail"]


def test_they_raise_the_score_of_a_prompt_in_other_words(api, llm):
    before = api.scores("where do falcons sleep")["notes://1"]
    work()
    assert api.scores("where do falcons sleep")["notes://1"] > before


def test_the_whole_of_a_long_memory_is_sent(api, llm):
    content = "".join(f"Line {number}.\n" for number in range(5000))
    api.update("notes://1", content=content)
    write_due_views()
    assert "".join(json.loads(request.body["messages"][1]["content"])["content"] for request in llm.requests) == content


def test_an_edit_of_the_text_discards_them_at_once_and_a_new_term_does_not(api, llm):
    work()
    api.update("notes://1", glossary_add=["kestrel"], priority=3)
    assert ViewVector.objects.count() == 6
    api.update("notes://1", content="Otters swim.")
    assert (WrittenViews.objects.count(), ViewVector.objects.count()) == (0, 0)


def test_views_of_a_text_that_was_edited_meanwhile_are_thrown_away(api, llm):
    def edit_meanwhile(request):
        llm.fault = answering('{"gists": ["Otters."], "questions": ["otters?"]}')
        at_once(lambda _: api.update("notes://1", content="Otters swim."), [None])
        return answering(ANSWER)(request)

    llm.fault = edit_meanwhile
    work()
    assert WrittenViews.objects.get().gists == ["Otters."]


@pytest.mark.parametrize(
    "fault",
    [
        answering("I cannot."),
        answering('{"gists": [""], "questions": 1}'),
        lambda request: (503, b"down"),
        lambda request: (200, []),
    ],
)
def test_when_it_fails_plain_views_serve_and_it_is_not_asked_again_at_once(api, llm, fault):
    llm.fault = fault
    work()
    work()
    assert (len(llm.requests), api.index()["pending"], api.shown("kestrels nest")) == (1, 0, ["notes://1"])
    assert status(api)["error"]
    refused(api.send("POST", "/settings/test", {"section": "view_llm"}), 502)

    llm.fault = answering(ANSWER)
    api.configure({"view_llm.model": "better"})
    work()
    assert status(api) == {"waiting": 0, "failed": 0, "calls_today": 2, "calls_allowed": 200, "error": None}


def test_calls_are_bounded_by_the_day(api, llm):
    api.configure({"view_llm.max_calls_per_day": 3})
    for number in range(2, 8):
        api.create(f"notes://{number}")
    work()
    work()
    assert (len(llm.requests), status(api)["waiting"]) == (3, 4)


def test_a_model_that_refuses_a_temperature_is_asked_without(api, llm):
    refusal = (400, {"error": "Unsupported value: 'temperature'"})
    llm.fault = lambda request: refusal if "temperature" in request.body else answering(ANSWER)(request)
    work()
    assert WrittenViews.objects.get().gists == VIEWS["gists"]


@pytest.mark.parametrize(
    ("message", "calls"),
    [("Your credit balance is too low to access the Anthropic API.", 1), ("This organization has been disabled.", 2)],
)
def test_a_400_for_every_text_is_blamed_on_no_memory(api, llm, message, calls):
    api.create("notes://2", "Otters swim.")
    llm.fault = lambda request: (400, {"error": {"type": "invalid_request_error", "message": message}})
    work()
    assert (len(llm.requests), status(api)["failed"], status(api)["waiting"]) == (calls, 0, 2)
    assert message in status(api)["error"]


def test_a_400_for_one_text_holds_up_no_other(api, llm):
    api.create("notes://2", "Otters swim.")
    llm.fault = lambda request: (400, b"filtered") if "Otters" in str(request.body) else answering(ANSWER)(request)
    work()
    assert (status(api)["failed"], status(api)["waiting"]) == (1, 0)


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("anthropic", {"content": [{"type": "text", "text": '{"gi'}], "stop_reason": "max_tokens"}),
        ("openai_compatible", {"choices": [{"message": {"content": '{"gi'}, "finish_reason": "length"}]}),
        ("openai_responses", {"output": [], "incomplete_details": {"reason": "max_output_tokens"}}),
    ],
)
def test_a_reply_that_was_cut_short_is_called_that(api, endpoint, new_endpoint, provider, reply):
    api.create("notes://1", "Kestrels nest up there.")
    connect(api, new_endpoint, provider).fault = lambda request: (200, reply)
    work()
    assert "cut short" in status(api)["error"]
    assert "cut short" in refused(api.send("POST", "/settings/test", {"section": "view_llm"}), 502)


@pytest.mark.parametrize("context", [4096, 2048])
@pytest.mark.parametrize("line", ["Kestrel {} nests up there.\n", "第{}只红隼在塔上筑巢。"])
def test_all_of_a_long_memory_is_read_by_a_server_that_silently_cuts_its_input(api, llm, context, line):
    content, read = "".join(map(line.format, range(1000))), []

    def like_ollama(request):
        system, user = (message["content"] for message in request.body["messages"])
        tokens = len((system + user).encode()) // 3
        if tokens <= context:
            read.append(json.loads(user)["content"])
        return 200, answering(ANSWER)(request)[1] | {"usage": {"prompt_tokens": min(tokens, context)}}

    llm.fault = like_ollama
    api.update("notes://1", content=content)
    write_due_views()
    assert "".join(read) == content
    assert (len(read) == len(llm.requests)) == (context == 4096)


def test_its_questions_are_likely_prompts_and_a_writers_own_cost_no_call(api, llm):
    api.create("notes://2", "Otters swim here.", likely_prompts=["what is in the river"])
    work()
    assert WrittenViews.objects.get().node.path == "1"
    (item,) = api.recall(VIEWS["questions"][0])["items"]
    assert (item["uri"], "likely_prompts" in item["matched_on"]) == ("notes://1", True)
