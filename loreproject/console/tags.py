from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _

from common.markdown import html_of
from memories.pages.browsing import page_of
from memories.uris import Uri
from providers.troubles import translated
from recall.checks.selectors import Marks, marks_in_log

register = template.Library()
register.simple_tag(marks_in_log)
register.filter(translated)

LABELS = {
    "meaning": _("Meaning"),
    "words": _("Words"),
    "glossary": _("Glossary"),
    "examples": _("Examples"),
    "agreement": _("Agreement"),
    "rivals": _("Rivals"),
    "project": _("Project"),
    "place": _("Place"),
    "priority": _("Priority"),
    "base": _("Base"),
    "shown": _("Shown"),
    "below_threshold": _("Below the threshold"),
    "boot": _("Boot memory"),
    "other_project": _("Belongs to another project"),
    "no_content": _("No content"),
    "same_content": _("Same as another memory"),
    "same_matter": _("A better section is shown"),
    "already_seen": _("Already opened"),
    "already_offered": _("Already offered"),
    "over_budget": _("Over the turn's limit"),
    "quotes_error": _("Quotes the error"),
    "words_of_error": _("Has the error's words"),
    "paths_match": _("Its paths match"),
    "names_file": _("Names the file"),
    "warns_of_command": _("Warns about the command"),
    "outranked": _("Outranked"),
    "degraded": _("Recall degraded"),
    "not_indexed": _("Not indexed yet"),
    "not_a_candidate": _("Not a candidate"),
    "deleted": _("Deleted"),
    "prompt_refused": _("The embedding model refuses this prompt"),
    "clean": _("Clean the prompt (characters)"),
    "asks": _("Split the prompt"),
    "embed": _("Embed"),
    "retrieve": _("Retrieve"),
    "evidence": _("Weigh the evidence"),
    "score": _("Score"),
    "select": _("Select"),
    "whole": _("As typed"),
    "part": _("One sentence"),
    "line": _("Error line"),
    "mixed": _("With the paste"),
    "gist": _("Gist"),
    "question": _("Question"),
    "passage": _("Passage"),
    "written": _("By the LLM"),
    "example": _("Example"),
    "likely": _("Likely prompt"),
    "likely_prompts": _("Likely prompts"),
    "paths": _("Paths"),
    "uri": _("URI"),
    "disclosure": _("Disclosure"),
    "content": _("Content"),
}


@register.filter
def label(name: str) -> str:
    """The word on the page for one of the domain's names."""
    return str(LABELS[name.lower()])


@register.filter
def markdown(text: str) -> SafeString:
    html = html_of(text)
    return format_html("<pre>{}</pre>", text) if html is None else SafeString(html)


@register.filter
def ticks(text: object) -> SafeString:
    """A message, with what it puts in backticks as code."""
    pieces = escape(text).split("`")
    if len(pieces) % 2 == 0:
        return escape(text)
    return mark_safe("".join(f"<code>{piece}</code>" if number % 2 else piece for number, piece in enumerate(pieces)))


@register.filter
def memory_url(uri: Uri | str) -> str:
    return page_of(Uri.parse(str(uri)))


@register.filter
def memory_link(uri: Uri | str) -> SafeString:
    return format_html('<a class="uri" href="{}">{}</a>', memory_url(uri), uri)


@register.filter
def percent_of(part: float, whole: float) -> str:
    """For a length in CSS."""
    return f"{min(100 * abs(part) / whole, 100):.1f}%" if whole else "0%"


@register.filter
def rate_of(part: int, whole: int) -> str:
    return f"{100 * part / whole:.{0 if part in (0, whole) or part * 10 >= whole else 1}f}%" if whole else "–"


@register.filter
def signed(number: float) -> str:
    return f"{number:+.1f}".replace("-", "−") if abs(number) >= 0.05 else "0"


@register.filter
def found_in(key: UUID, mapping: Mapping[UUID, Marks] | Marks) -> Marks | bool | None:
    return mapping.get(key)


@register.filter
def item(mapping: Mapping[str, Any], key: str) -> Any:
    return mapping[key]
