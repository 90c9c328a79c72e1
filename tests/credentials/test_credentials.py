import pytest

from analytics.models import Client, LoggedRecall, TriedPrompt
from credentials.spotting import masked
from tests.support.api import refused
from tests.support.worker import catch_up

PASSWORD = "not-a-real-pw-4821"
# Put together here, so that no scanner takes this file for a leak.
CREDENTIALS = [
    ("export DB_PASSWORD={}", PASSWORD),
    ('{{"apiKey": "{}"}}', "k3y" * 8),
    ("postgres://shop:{}@db/shop", PASSWORD),
    ("数据库密码是{}，别外传", PASSWORD),
    ("curl -H 'Authorization: Bearer {}'", "a1B2" * 8),
    ("the key is {}.", "AKIA" + "Q7" * 8),
    ("用{}登录", "ghp_" + "a1B2" * 9),
    ("use {}", "sk-proj-" + "a1B2" * 10),
    ("-----BEGIN OPENSSH PRIVATE " + "KEY-----\n{}\n-----END", "b3Bl" * 17),
]
HARMLESS = [
    "Fixed in 5f4dcc3b5aa765d61d8327deb882cf995f4dcc3b.",
    "The tenant is 3f2504e0-4f89-11d3-9a0c-0305e82c3301.",
    "DB_PASSWORD=$DB_PASSWORD, API_KEY=<your key>, token: ${{ secrets.TOKEN }}, secret=changeme123",
    'password = os.environ["PASSWORD"]; token = settings.API_TOKEN_V2; TOKEN_TTL=3600seconds; max_token: 4096',
    "AKIAIOSFODNN7" + "EXAMPLE and sk-learn-is-a-library-for-machine-learning-2024",
    "See https://shop.test:8443/a@b and lore_get_node.",
]


@pytest.mark.parametrize(("sentence", "secret"), CREDENTIALS)
def test_a_credential_is_masked_and_a_write_with_one_is_refused_without_repeating_it(api, sentence, secret):
    text = sentence.format(secret)
    assert (secret in masked(text), "[masked]" in masked(text)) == (False, True)
    detail = refused(api.try_create("p://a", f"Notes.\n{text}"), 422)
    assert ("of the content holds a credential" in detail, secret in detail) == (True, False)
    api.create("p://a")
    refused(api.node("PUT", "p://a", {"append": text}), 422)


@pytest.mark.parametrize("text", HARMLESS)
def test_hashes_uuids_and_placeholders_pass(api, text):
    api.create("p://a", text)
    assert masked(text) == api.read("p://a")["content"]


def test_a_credential_in_a_prompt_reaches_no_log_and_no_endpoint(api, endpoint, owner):
    api.create("p://a")
    catch_up()
    prompt = f"why does export DB_PASSWORD={PASSWORD} fail"
    api.prompt(prompt)
    api.search(prompt)
    owner.post("/recall", {"prompt": prompt}, follow=True)
    kept = [str(list(model.objects.values())) for model in (LoggedRecall, Client, TriedPrompt)] + [str(endpoint.texts)]
    assert [("[masked]" in text, PASSWORD in text) for text in kept] == [(True, False)] * 4
