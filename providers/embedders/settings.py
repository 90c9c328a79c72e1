from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from common.errors import BadSettings
from providers.embedders.base import DEFAULT_MODEL, ENDPOINT, LOCAL, EmbedderConfig
from providers.endpoints import base_url, check_endpoint, place_of
from settings_app.declarations import Section, Values

EMBEDDING = Section("embedding", _("Embedding"), order=20, panel="index")

PROVIDER = EMBEDDING.declare(
    "embedding.provider",
    LOCAL,
    _("Provider"),
    _("`local` runs a model inside this server. `openai_compatible` calls an endpoint."),
    options=(LOCAL, ENDPOINT),
)
MODEL = EMBEDDING.declare(
    "embedding.model",
    DEFAULT_MODEL,
    _("Model"),
    _(
        "For an endpoint, give the name that it uses for the model. For a local model, give its name on Hugging "
        "Face or the full path of its folder."
    ),
)
BASE_URL = EMBEDDING.declare(
    "embedding.base_url", "", _("Base URL"), _("The endpoint's address, with or without /v1."), place_of=place_of
)
API_KEY = EMBEDDING.declare(
    "embedding.api_key",
    "",
    _("API key"),
    _("Set this only if the endpoint needs a key. The key is erased when the base URL changes."),
    secret=True,
    sent_to=BASE_URL,
)
DIMENSIONS = EMBEDDING.declare(
    "embedding.dimensions",
    0,
    _("Dimensions"),
    _("Ask the endpoint for vectors of this length. With 0, the model uses its own length, which always works."),
    min=0,
    max=16_000,
)
BATCH_SIZE = EMBEDDING.declare(
    "embedding.batch_size",
    EmbedderConfig.batch_size,
    _("Batch size"),
    _("The number of texts in one request to the endpoint. If the endpoint refuses a batch, the batch is split."),
    min=1,
    max=2048,
)
QUERY_PREFIX = EMBEDDING.declare(
    "embedding.query_prefix",
    "",
    _("Prompt prefix"),
    _("This is put before each prompt, if the endpoint's model needs it. E5 needs `query: `."),
)
PASSAGE_PREFIX = EMBEDDING.declare(
    "embedding.passage_prefix",
    "",
    _("Memory prefix"),
    _("This is put before each memory, if the endpoint's model needs it. E5 needs `passage: `."),
)


def embedder_config(values: Values) -> EmbedderConfig:
    model = values[MODEL].strip()
    if values[PROVIDER] == LOCAL:
        return EmbedderConfig(LOCAL, model)
    url, key = base_url(values[BASE_URL]), values[API_KEY].strip()
    return EmbedderConfig(
        ENDPOINT, model, url, key, values[DIMENSIONS], values[BATCH_SIZE], values[QUERY_PREFIX], values[PASSAGE_PREFIX]
    )


def check_embedding(values: Values) -> None:
    config = embedder_config(values)
    if not config.model:
        raise BadSettings(_("`embedding.model` cannot be empty. Reset it to use the default model."))
    if config.provider == LOCAL and config.model.startswith("."):
        raise BadSettings(_("`embedding.model` needs a folder's full path, which starts with `/`."))
    if config.provider == ENDPOINT or values[BASE_URL]:
        check_endpoint(EMBEDDING.name, base_url(values[BASE_URL]), config.api_key)


def outdated_model(before: Values, after: Values, patch: Mapping[str, Any]) -> list[str]:
    """Choosing `local` brings the built-in model, unless the same change names another."""
    if (before[PROVIDER], after[PROVIDER]) != (ENDPOINT, LOCAL):
        return []
    # A client may send the endpoint's name back with the rest of its form. A hub name or a folder has a slash.
    is_named = MODEL.key in patch and (after[MODEL] != before[MODEL] or "/" in after[MODEL])
    return [] if is_named else [MODEL.key]


EMBEDDING.checks.append(check_embedding)
EMBEDDING.outdated = outdated_model
# Nobody gives an address in order not to use it, and Lore, which has only endpoints, is set up with no provider.
EMBEDDING.implied = lambda patch: {PROVIDER.key: ENDPOINT} if patch.get(BASE_URL.key) else {}
