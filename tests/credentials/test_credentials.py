import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.models import Client, LoggedRecall, TriedPrompt
from benchmarks.credentials import pastes
from credentials.spotting import credentials_in, masked
from memories.transfer.notes import without_credentials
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
    "The keyboard fix is 5f4dcc3b5aa765d61d8327deb882cf995f4dcc3b, and key = name or 'id'.",
    "The tenant is 3f2504e0-4f89-11d3-9a0c-0305e82c3301.",
    "DB_PASSWORD=$DB_PASSWORD, API_KEY=<your key>, token: ${{ secrets.TOKEN }}, secret=changeme123",
    'password = os.environ["PASSWORD"]; token = settings.API_TOKEN_V2; TOKEN_TTL=3600seconds; max_token: 4096',
    "AKIAIOSFODNN7" + "EXAMPLE and sk-learn-is-a-library-for-machine-learning-2024",
    "See https://shop.test:8443/a@b and lore_get_node.",
    "secret: k8s-tls-cert",
    "password: argon2id hashes only",
    "token: bert-base-uncased-v2",
    "const token = base64Token;",
    "password = form.cleaned_data['password']; token = getS3Token(user); api_key: str = Field(default=None)",
    "docker run -u 1000:1000 -p 3306:3306 mysql && mysql -P3306 -p shop",
    "PRIVATE_KEY=/etc/ssl/private/shop2024.pem and https://git.test/ACME-Inc/shop/commit/5f4dcc3b5aa765d61d83",
]
DOUBTFUL = [
    "const secret = jwtV2Secret;",
    "secret: tls-cert-2024",
    "password: correcthorse",
    "the request id was " + "aB3x" * 6,
    "key=" + "5f4d" * 8,
    "token = os.getenv('API_TOKEN') or 'local-dev-2024'",
    "rotate the token, it was " + "5f4d" * 10,
]
PIECES = [
    "password",
    "token",
    "=",
    ": ",
    '"',
    "'",
    " ",
    "\n",
    "\\",
    "://",
    "@",
    "curl -u ",
    "İ",
    "密码",
    "[masked]",
    PASSWORD,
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


@pytest.mark.parametrize("text", DOUBTFUL)
def test_a_doubtful_value_is_masked_in_a_prompt_and_kept_in_a_memory(text):
    assert ("[masked]" in masked(text), without_credentials(text)) == (True, text)


@pytest.mark.parametrize("name", ["first", "second", "third", "fourth", "fifth", "sixth"])
def test_credentials_are_masked_as_people_paste_them(name):
    made = list(pastes(name, seed=2, each=5))
    missed = [paste.text for paste in made if not paste.is_masked]
    assert len(missed) <= len(made) * 0.01, missed


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_what_import_has_masked_is_not_refused(text):
    assert all(0 <= found.start < found.end <= len(text) for found in credentials_in(text))
    assert not any(found.unmistakable for found in credentials_in(without_credentials(text)))


def test_a_credential_in_a_prompt_reaches_no_log_and_no_endpoint(api, endpoint, owner):
    api.create("p://a")
    catch_up()
    prompt = f"why does export DB_PASSWORD={PASSWORD} fail"
    api.prompt(prompt)
    api.search(prompt)
    owner.post("/recall", {"prompt": prompt}, follow=True)
    kept = [str(list(model.objects.values())) for model in (LoggedRecall, Client, TriedPrompt)] + [str(endpoint.texts)]
    assert [("[masked]" in text, PASSWORD in text) for text in kept] == [(True, False)] * 4
