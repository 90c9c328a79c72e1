"""What can go wrong with a model.

The worker stores these in English, which is also what health, agents and the logs get. Only a page knows its reader's
language, so it recognises the sentence, and says it again with the same facts.
"""

import re
from enum import Enum

from django.utils.translation import gettext
from django.utils.translation.trans_null import gettext_noop  # the usual one needs Django's settings at import

PLACEHOLDER = re.compile(r"%\((\w+)\)s")


class Trouble(Enum):
    # Any endpoint
    NO_ANSWER = gettext_noop("%(url)s did not answer within %(seconds)s s. Check that it is not overloaded.")
    UNREACHABLE = gettext_noop("Cannot reach %(url)s (%(quote)s). Check the base URL, and that the server runs.")
    NO_JSON = gettext_noop("%(url)s answered with no JSON: %(quote)s Check the base URL.")
    WRONG_KEY = gettext_noop(
        "%(url)s answered %(status)s: %(quote)s Check the API key, which is forgotten when the base URL changes."
    )
    FORBIDDEN = gettext_noop("%(url)s answered %(status)s: %(quote)s Check that the API key may use this model.")
    NOT_FOUND = gettext_noop("%(url)s answered %(status)s: %(quote)s Check the base URL and the model's name.")
    WRONG_URL = gettext_noop("%(url)s answered %(status)s: %(quote)s Check the base URL.")
    RATE_LIMITED = gettext_noop(
        "%(url)s answered %(status)s: %(quote)s The rate limit or quota is used up; it is tried again by itself."
    )
    NO_CREDIT = gettext_noop(
        "%(url)s answered %(status)s: %(quote)s Check the account's balance and its spending limit."
    )
    FAILED = gettext_noop("%(url)s answered %(status)s: %(quote)s Its own log may say more.")

    # An embedding endpoint
    TOO_FEW_VECTORS = gettext_noop(
        "%(url)s returned the wrong number of vectors: %(count)s instead of %(wanted)s. Lower `embedding.batch_size`."
    )
    NO_VECTORS = gettext_noop("%(url)s did not answer with `data[].embedding`. Check the base URL.")
    NOT_POOLED = gettext_noop(
        "%(url)s must return one vector per text, of at most %(limit)s numbers. Check the model's pooling setting."
    )
    EMPTY_VECTOR = gettext_noop(
        "%(url)s returned a vector of zeros or NaN. Check that the model is an embedding model."
    )
    MIXED_SIZES = gettext_noop("The endpoint returned vectors of different sizes. Check that it serves one model.")
    IGNORES_DIMENSIONS = gettext_noop(
        "The endpoint ignores `embedding.dimensions`, and returns %(count)s. Reset that setting."
    )

    # A local model
    NO_FOLDER = gettext_noop("There is no folder %(model)s on the server's machine. Check `embedding.model`.")
    NOT_ON_HUB = gettext_noop(
        "Hugging Face has no public model named %(model)s. Set `embedding.model` to a name there, or to a folder's "
        "full path. For a model behind an API, set `embedding.provider` to `openai_compatible`."
    )
    NO_DOWNLOAD = gettext_noop(
        "Could not download the model %(model)s (%(quote)s). Check the network, set HF_ENDPOINT to a mirror, or set "
        "`embedding.model` to a folder that holds it."
    )
    UNREADABLE_MODEL = gettext_noop(
        "Cannot read the model %(model)s (%(quote)s). It must be a sentence-transformers model with config.json, "
        "1_Pooling/config.json, model.safetensors and tokenizer.json."
    )
    OTHER_FAMILY = gettext_noop(
        "%(model)s cannot run locally: its family is `%(family)s`, and only BERT and XLM-R are supported. Serve it "
        "from an OpenAI-compatible endpoint instead."
    )
    OTHER_ACTIVATION = gettext_noop(
        "%(model)s cannot run locally: it does not use the standard activation and position embeddings. Serve it from"
        " an OpenAI-compatible endpoint instead."
    )
    EXTRA_LAYER = gettext_noop(
        "%(model)s cannot run locally: it needs the layer %(layer)s. Serve it from an OpenAI-compatible endpoint "
        "instead."
    )
    OTHER_POOLING = gettext_noop(
        "%(model)s cannot run locally: it pools by neither the first token nor the mean. Serve it from an "
        "OpenAI-compatible endpoint instead."
    )
    CANNOT_STORE = gettext_noop("Cannot store the model: %(quote)s. Check LORE_CACHE and its free space.")
    NOT_DOWNLOADED = gettext_noop("The model %(model)s is not downloaded yet. The worker keeps trying.")
    LOADING = gettext_noop("The local model is still loading.")
    OVERLOADED = gettext_noop("The local model ran out of time. The machine is overloaded.")
    DAMAGED = gettext_noop("The model in %(folder)s is damaged (%(quote)s). Delete that folder.")
    MISCOMPUTED = gettext_noop(
        "The model in %(folder)s gives wrong vectors on this machine. Upgrade the package onnxruntime; if that does "
        "not help, delete that folder."
    )

    # The index
    NO_MODEL = gettext_noop("The index has no model yet. Check that the worker is running, with `lore doctor`.")
    PREPARING = gettext_noop("The model %(model)s is being prepared.")
    TOO_SLOW = gettext_noop(
        "%(model)s takes over %(seconds)s s to embed a prompt. Check its load, or raise `recall.safety.timeout_ms`."
    )
    OTHER_SIZE = gettext_noop(
        "%(model)s now returns %(count)s dimensions, and the index holds %(held)s. The index is being rebuilt."
    )
    OTHER_MODEL = gettext_noop(
        "%(model)s is no longer the model that the index was built with. The index is being rebuilt."
    )
    WRONG_VECTORS = gettext_noop(
        "The vectors in the index differ from those that %(model)s now gives. The index is being rebuilt."
    )
    REFUSES_MANY = gettext_noop("Memories that the model refuses: %(count)s. %(trouble)s")

    # The LLM
    NO_LLM = gettext_noop("Set `view_llm.base_url` and `view_llm.model` first.")
    OTHER_API = gettext_noop("%(url)s did not answer in the format of the chosen API. Check `view_llm.provider`.")
    NOT_AS_ASKED = gettext_noop("The model did not answer with the JSON that it was asked for. Try a more capable one.")
    REPLY_AT_OUR_LIMIT = gettext_noop("The reply was cut short at %(count)s tokens. Raise `view_llm.max_reply_tokens`.")
    REPLY_AT_ITS_LIMIT = gettext_noop(
        "The reply was cut short by the endpoint's limit on tokens. Raise its reply limit or its context length (for "
        "Ollama, OLLAMA_CONTEXT_LENGTH)."
    )
    INPUT_CUT = gettext_noop(
        "The endpoint read only %(count)s tokens of a longer text. Raise its context length (for Ollama, "
        "OLLAMA_CONTEXT_LENGTH)."
    )

    def told(self, **facts: object) -> str:
        return self.value % facts

    def facts_in(self, text: str) -> dict[str, str] | None:
        """The reverse of `told`, or None for any other text."""
        opening, *pieces = PLACEHOLDER.split(self.value)
        if not pieces:
            return {} if text == opening else None
        *names, last = pieces[::2]
        *separators, closing = pieces[1::2]
        if not (text.startswith(opening) and text.endswith(closing)):
            return None
        rest, facts = text.removeprefix(opening).removesuffix(closing), {}
        for name, separator in zip(names, separators, strict=True):
            facts[name], found, rest = rest.partition(separator)
            if not found:
                return None
        return facts | {last: rest}


def translated(text: str) -> str:
    """A trouble in the reader's language. Any other text is returned as it is."""
    if (facts := Trouble.REFUSES_MANY.facts_in(text)) is not None:  # the one that ends in another
        return gettext(Trouble.REFUSES_MANY.value) % (facts | {"trouble": _translated(facts["trouble"])})
    return _translated(text)


def _translated(text: str) -> str:
    for trouble in Trouble:
        if (facts := trouble.facts_in(text)) is not None:
            return gettext(trouble.value) % facts
    return text
