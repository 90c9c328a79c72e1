import re

from django.utils.translation import gettext_lazy as _

from common.errors import BadSettings
from providers.endpoints import base_url, check_endpoint, place_of
from settings_app.declarations import Section, Values

CHAT, RESPONSES, ANTHROPIC = "openai_compatible", "openai_responses", "anthropic"

VIEW_LLM = Section("view_llm", _("View LLM"), order=60)

PROVIDER = VIEW_LLM.declare(
    "view_llm.provider",
    CHAT,
    _("Provider"),
    _(
        "The kind of API that the endpoint offers. The view LLM is optional: it writes summaries and questions that "
        "help recall find each memory."
    ),
    options=(CHAT, RESPONSES, ANTHROPIC),
)
BASE_URL = VIEW_LLM.declare(
    "view_llm.base_url",
    "",
    _("Base URL"),
    _("Once this and the model are set, your memories' content is sent there."),
    place_of=place_of,
)
API_KEY = VIEW_LLM.declare(
    "view_llm.api_key",
    "",
    _("API key"),
    _("Set this only if the endpoint needs a key. The key is erased when the base URL changes."),
    secret=True,
    sent_to=BASE_URL,
)
MODEL = VIEW_LLM.declare("view_llm.model", "", _("Model"), _("A small chat model is enough."))
TEMPERATURE = VIEW_LLM.declare(
    "view_llm.temperature", 0.2, _("Temperature"), _("This is not sent to a model that refuses it."), min=0, max=2
)
TIMEOUT_MS = VIEW_LLM.declare(
    "view_llm.timeout_ms",
    120_000,
    _("Time limit (ms)"),
    _("This is the limit for one call. Recall never waits for this model."),
    min=1000,
    max=1_800_000,
)
CALLS_PER_DAY = VIEW_LLM.declare(
    "view_llm.max_calls_per_day",
    200,
    _("Calls per day"),
    _("Days are counted in UTC, and failed calls count too. A memory needs one call for each 8 kB of its text."),
    min=0,
    max=100_000,
)
MAX_REPLY_TOKENS = VIEW_LLM.declare(
    "view_llm.max_reply_tokens",
    8192,
    _("Reply limit (tokens)"),
    _("This is sent only to Anthropic's API, which requires a limit."),
    min=256,
    max=128_000,
)
API_VERSION = VIEW_LLM.declare("view_llm.api_version", "2023-06-01", _("API version"), _("Anthropic's version header."))


def is_configured(values: Values) -> bool:
    return bool(values[BASE_URL].strip() and values[MODEL].strip())


def check_view_llm(values: Values) -> None:
    if values[BASE_URL].strip():
        check_endpoint(VIEW_LLM.name, base_url(values[BASE_URL]), values[API_KEY].strip())
    if not re.fullmatch(r"[\w.-]+", values[API_VERSION], re.ASCII):
        raise BadSettings(_("`view_llm.api_version` must be a version such as `2023-06-01`."))


VIEW_LLM.checks.append(check_view_llm)
