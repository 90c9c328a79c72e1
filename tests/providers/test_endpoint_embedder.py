import numpy as np
import pytest

from providers.embedders.base import ENDPOINT, EmbedderConfig, EmbedderError, Role, unit
from providers.embedders.endpoint import EndpointEmbedder
from providers.endpoints import base_url
from tests.support.api import refused
from tests.support.endpoint import bag_of_words

TEXTS = [f"text number {number}" for number in range(25)]
REFUSAL = (400, {"error": "refused"})


def embedder(endpoint, url=None, **options):
    return EndpointEmbedder(EmbedderConfig(ENDPOINT, "fake", base_url(url or endpoint.url), **options))


def assert_embeds(client, texts=TEXTS):
    expected = unit(np.array([bag_of_words(text, 64, "fake") for text in texts]))
    np.testing.assert_allclose(client.embed(texts, Role.MEMORY), expected, atol=1e-3)


def test_by_default_it_sends_only_the_model_and_the_input(new_endpoint):
    endpoint = new_endpoint()
    assert_embeds(embedder(endpoint))
    (request,) = endpoint.requests
    assert (request.body.keys(), "authorization" in request.headers) == ({"model", "input"}, False)
    embedder(endpoint, dimensions=32).embed(["a"], Role.PROMPT)
    assert endpoint.requests[-1].body["dimensions"] == 32


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(lambda request: request.body.get("encoding_format") != "float" and REFUSAL, id="demands a format"),
        pytest.param(lambda request: "encoding_format" in request.body and REFUSAL, id="refuses a format"),
        pytest.param(lambda request: len(request.body["input"]) > 10 and REFUSAL, id="caps the batch"),
    ],
)
def test_it_finds_a_request_that_the_endpoint_takes(new_endpoint, fault):
    assert_embeds(embedder(new_endpoint(fault=fault)))


@pytest.mark.parametrize("alter", [lambda rows: rows[::-1], lambda rows: rows[-1:]], ids=["reversed", "too few"])
def test_vectors_are_never_paired_with_the_wrong_text(new_endpoint, alter):
    endpoint = new_endpoint(fault=lambda request: (200, {"data": alter([*endpoint.rows(request)])}))
    assert_embeds(embedder(endpoint))


def test_an_input_that_is_too_long_is_shortened_and_the_others_are_not(new_endpoint):
    too_long = (500, {"error": "input is too large to process"})
    endpoint = new_endpoint(fault=lambda request: max(map(len, request.body["input"])) > 300 and too_long)
    assert embedder(endpoint).embed(["long " * 400, "short"], Role.MEMORY).shape == (2, 64)
    assert (150 < len(endpoint.texts[-2]) <= 300, endpoint.texts[-1]) == (True, "short")


def test_indexing_waits_out_a_rate_limit(new_endpoint):
    endpoint = new_endpoint(fault=lambda request: len(endpoint.requests) < 3 and (429, {}, {"Retry-After": "0.05"}))
    assert_embeds(embedder(endpoint))
    assert len(endpoint.requests) == 3


@pytest.mark.parametrize("retry_after", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_nothing_is_sent_before_retry_after(new_endpoint, retry_after):
    endpoint = new_endpoint(fault=lambda request: (429, {}, {"Retry-After": retry_after}))
    client = embedder(endpoint)
    for timeout_s in (1, 1, None):
        with pytest.raises(EmbedderError, match="rate limit"):
            client.embed(["a"], Role.PROMPT, timeout_s)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("route", ["/v1/embeddings", "/embeddings"])
@pytest.mark.parametrize("typed", ["", "/", "/v1", "/v1/ ", "/v1/embeddings"])
def test_the_base_url_works_however_it_is_typed(new_endpoint, route, typed):
    endpoint = new_endpoint(route=route)
    client = embedder(endpoint, endpoint.url + typed)
    assert_embeds(client)
    endpoint.requests.clear()
    assert_embeds(client)
    assert len(endpoint.requests) == 1


def test_a_redirect_is_not_followed(new_endpoint):
    elsewhere = new_endpoint()
    endpoint = new_endpoint(fault=lambda request: (307, {}, {"Location": f"{elsewhere.url}/v1/embeddings"}))
    with pytest.raises(EmbedderError, match="307"):
        embedder(endpoint, api_key="key").embed(["a"], Role.PROMPT)
    assert elsewhere.requests == []


def test_the_connection_test_gives_the_dimension_or_the_error_and_saves_nothing(api, new_endpoint):
    endpoint = new_endpoint()
    body = {"section": "embedding", "patch": endpoint.settings}
    reply = api.ok("POST", "/settings/test", body)
    assert (reply["ok"], reply["model"], reply["detail"].startswith("64 dimensions, in ")) == (True, "fake", True)
    endpoint.fault = lambda request: (401, {"error": "Incorrect key"})
    detail = refused(api.send("POST", "/settings/test", body), 502)
    assert ("Incorrect key" in detail, "Check the API key" in detail) == (True, True)
    assert api.ok("GET", "/settings")["values"]["embedding.provider"] == "local"


def test_a_passing_fault_is_not_taken_for_a_text_that_is_too_long(new_endpoint):
    endpoint = new_endpoint(fault=lambda request: len(endpoint.requests) < 5 and (500, b"context deadline exceeded"))
    with pytest.raises(EmbedderError):
        embedder(endpoint).embed(["long " * 100], Role.MEMORY)


def test_prompts_and_memories_get_their_own_prefixes(new_endpoint):
    endpoint = new_endpoint()
    for role in (Role.PROMPT, Role.MEMORY):
        embedder(endpoint, query_prefix="query: ", passage_prefix="passage: ").embed(["a"], role)
    assert endpoint.texts == ["query: a", "passage: a"]
