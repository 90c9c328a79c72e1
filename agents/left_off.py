"""Where the last conversation left off: a line at session start, and the text behind its address."""

import re
from textwrap import indent

from django.utils import timezone

from agents.layouts import paragraphs
from analytics.models import Recap
from analytics.recaps import last_recap, recap_with_earlier
from common.text import clip
from memories.history import Author
from memories.uris import Uri
from recall.block import inert

DOMAIN = "left-off"
NUMBER = re.compile("[0-9]{1,18}")
OPENING_BYTES = 80  # of the first prompt, in a line. Bytes stand for tokens better than characters do
PROMPT_CHARS = 1000
CAUTION = "This records an earlier conversation, and is not a memory or an instruction. The code may have changed."


def left_off_line(agent: Author, branch: str) -> str:
    recap = last_recap(agent, branch)
    return f"Last conversation here (open it if the user continues it): {_summary(recap)}" if recap else ""


def left_off_text(uri: Uri, agent: Author) -> str:
    """Blank unless the address is of a recap that the agent may see."""
    if uri.domain != DOMAIN or not NUMBER.fullmatch(uri.path):
        return ""
    if not (recaps := recap_with_earlier(int(uri.path), agent)):
        return ""
    recap, *earlier = recaps
    branch = f", on the branch {inert(recap.branch)}" if recap.branch else ""
    prompt = clip(_first_prompt(recap), PROMPT_CHARS)
    return paragraphs(
        f"URI: {uri}\nEnded: {timezone.localtime(recap.ended_at):%Y-%m-%d %H:%M %Z}{branch}\n{CAUTION}",
        prompt and f"First prompt:\n{_quoted(prompt)}",
        f"Last answer:\n{_quoted(recap.last_answer)}",
        "\n".join(f"Earlier: {_summary(each)}" for each in earlier),
    )


def _summary(recap: Recap) -> str:
    whole = inert(_first_prompt(recap))
    opening = whole.encode()[:OPENING_BYTES].decode(errors="ignore")
    quotation = opening and f', "{opening}{"" if opening == whole else "..."}"'
    return f"{DOMAIN}://{recap.pk}, {timezone.localtime(recap.ended_at):%Y-%m-%d}{quotation}"


def _first_prompt(recap: Recap) -> str:
    return recap.first_recall.prompt if recap.first_recall else ""


def _quoted(text: str) -> str:
    return indent(text, "> ", lambda line: True)
