"""One question to a chat model, in any of three APIs."""

from typing import Any

from providers.endpoints import TOO_LONG, Endpoint, EndpointError, base_url
from providers.llm import settings
from providers.troubles import Trouble
from settings_app.declarations import Values

ABOUT_THE_NOTE = (400, 413, 422)
# Ollama drops what does not fit, and says so only in its own log. It then reports a count of about its context length,
# or half of that, which is a power of two unless its owner chose otherwise.
CONTEXT_LENGTHS, CUT_SLACK_TOKENS = [2**power for power in range(10, 15)], 4
FEW_BYTES_A_TOKEN = 3

_without_temperature: set[tuple[str, str]] = set()  # by URL and model


class TemperatureRefused(EndpointError):
    """Reasoning models take none. This process leaves it out from then on."""


class NoteRefused(EndpointError):
    """This text got no whole answer. Others may."""


class NoteTooLong(NoteRefused):
    pass


class ReplyCutShort(NoteRefused):
    pass


class Llm:
    def __init__(self, values: Values) -> None:
        self._values = values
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
            if error.status in ABOUT_THE_NOTE:
                raise (NoteTooLong if TOO_LONG.search(str(error)) else NoteRefused)(str(error), error.status) from error
            raise
        except (KeyError, IndexError, TypeError, AttributeError):
            raise EndpointError(Trouble.OTHER_API.told(url=self._endpoint.url)) from None

    def _complete(self, instructions: str, text: str, timeout_s: float) -> str:
        post, asked = self._endpoint.post, {"role": "user", "content": text}
        limit = self._values[settings.MAX_REPLY_TOKENS]
        match self._values[settings.PROVIDER]:
            case settings.ANTHROPIC:
                body = self._body | {"system": instructions, "messages": [asked], "max_tokens": limit}
                headers = {"x-api-key": self._endpoint.api_key, "anthropic-version": self._values[settings.API_VERSION]}
                reply = post("messages", body, timeout_s, headers)
                ending = reply.get("stop_reason")
                answer = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
            case settings.RESPONSES:
                body = self._body | {"instructions": instructions, "input": [asked], "store": False}
                reply = post("responses", body, timeout_s)
                ending = (reply.get("incomplete_details") or {}).get("reason")
                messages = [item for item in reply["output"] if item["type"] == "message"]
                answer = "".join(part.get("text", "") for message in messages for part in message["content"])
            case _:
                body = self._body | {"messages": [{"role": "system", "content": instructions}, asked]}
                reply = post("chat/completions", body, timeout_s)
                ending = reply["choices"][0].get("finish_reason")
                answer = str(reply["choices"][0]["message"].get("content") or "")
        _check_all_was_read(instructions + text, reply.get("usage") or {})
        if ending == "max_tokens":
            raise ReplyCutShort(Trouble.REPLY_AT_OUR_LIMIT.told(count=limit))
        if ending in ("length", "max_output_tokens", "model_context_window_exceeded"):
            raise ReplyCutShort(Trouble.REPLY_AT_ITS_LIMIT.told())
        return answer


def _check_all_was_read(sent: str, usage: dict[str, Any]) -> None:
    read = usage.get("prompt_tokens") or usage.get("input_tokens") or 0
    may_be_longer = len(sent.encode()) / FEW_BYTES_A_TOKEN > read
    if may_be_longer and any(abs(read - length) <= CUT_SLACK_TOKENS for length in CONTEXT_LENGTHS):
        raise NoteTooLong(Trouble.INPUT_CUT.told(count=read))
