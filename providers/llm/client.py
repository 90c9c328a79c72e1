"""One question to a chat model, in any of three APIs."""

from typing import Any

from providers.endpoints import Endpoint, EndpointError, base_url
from providers.llm import settings
from settings_app.declarations import Values

MAX_REPLY_TOKENS = 2000  # Anthropic demands a limit
ABOUT_THE_NOTE = (400, 413, 422)  # statuses that say nothing against the next call

_without_temperature: set[tuple[str, str]] = set()  # by URL and model


class TemperatureRefused(EndpointError):
    """Reasoning models take none. This process leaves it out from then on."""


class Llm:
    def __init__(self, values: Values, max_reply_tokens: int = MAX_REPLY_TOKENS) -> None:
        self._values, self._max_tokens = values, max_reply_tokens
        self._endpoint = Endpoint(base_url(values[settings.BASE_URL]), values[settings.API_KEY].strip())
        self._model = values[settings.MODEL].strip()

    @property
    def _body(self) -> dict[str, Any]:
        refuses = (self._endpoint.url, self._model) in _without_temperature
        return {"model": self._model} | ({} if refuses else {"temperature": self._values[settings.TEMPERATURE]})

    def complete(self, instructions: str, text: str, timeout_s: float) -> str:
        try:
            return self._complete(instructions, text, timeout_s)
        except EndpointError as error:
            if error.status == 400 and "temperature" in str(error) and "temperature" in self._body:
                _without_temperature.add((self._endpoint.url, self._model))
                raise TemperatureRefused(str(error), error.status) from error
            raise
        except (KeyError, IndexError, TypeError, AttributeError):
            raise EndpointError(
                f"{self._endpoint} did not answer as its API does. Check `view_llm.provider`."
            ) from None

    def _complete(self, instructions: str, text: str, timeout_s: float) -> str:
        post, asked = self._endpoint.post, {"role": "user", "content": text}
        match self._values[settings.PROVIDER]:
            case settings.ANTHROPIC:
                body = self._body | {"system": instructions, "messages": [asked], "max_tokens": self._max_tokens}
                headers = {"x-api-key": self._endpoint.api_key, "anthropic-version": self._values[settings.API_VERSION]}
                blocks = post("messages", body, timeout_s, headers)["content"]
                return "".join(block["text"] for block in blocks if block["type"] == "text")
            case settings.RESPONSES:
                body = self._body | {"instructions": instructions, "input": [asked], "store": False}
                messages = [item for item in post("responses", body, timeout_s)["output"] if item["type"] == "message"]
                return "".join(part.get("text", "") for message in messages for part in message["content"])
            case _:
                body = self._body | {"messages": [{"role": "system", "content": instructions}, asked]}
                return str(post("chat/completions", body, timeout_s)["choices"][0]["message"]["content"] or "")
