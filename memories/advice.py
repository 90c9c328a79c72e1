"""What a writer is told along with a write that was accepted."""

import re
from collections.abc import Collection
from functools import cache

from django.utils.translation import gettext as _

from common.text import clip
from memories.boot import BOOT_ROLES, BOOT_URIS, boot_roles_for
from memories.index.lexicon import rarity
from memories.index.retrieval import Hit
from memories.index.words import terms
from memories.models import Node
from memories.settings import DISCLOSURE_WARNINGS_ON
from memories.twins import twins_of
from memories.visibility import Visibility
from settings_app.declarations import Values

SEVERAL_SITUATIONS = re.compile(r"(?<![\w-])(?:or|as well as|and when)(?![\w-])|以及|或(?!许)", re.IGNORECASE)
RECALL_BLOCK = re.compile(r"<recall\b[^>\n]{0,500}>\s{1,10}\d\.\d\d \|")
GENERAL_WORDS = (
    "when whenever always any anything every general generally work working task code coding project need needed "
    "relevant useful important information context user asks ask related thing time anytime doing before during "
    "topic situation case applicable appropriate necessary remember "
    "任何 所有 时候 时 工作 任务 代码 写 项目 需要 相关 用户 一般 通用 随时 总是 重要 信息 情况 处理 进行 "
    "遇到 问题 适用 必要"
)
COMMONPLACE_RARITY = 0.2
LIKELIEST_TWINS = 5
QUOTED_PROMPT_CHARS = 80
# Hosts take about 9,000 bytes at session start, and the guidance, the map and the recall blocks need the rest.
BOOT_BUDGET_BYTES = 6000


def advice_on(node: Node, written: Collection[str], settings: Values, visibility: Visibility) -> list[str]:
    """About the fields that were written. It needs no embedder, so no write waits for one."""
    advice = []
    if "disclosure" in written and settings[DISCLOSURE_WARNINGS_ON] and not node.is_boot:
        advice += _on_disclosure(node.disclosure)
    if "content" in written:
        if RECALL_BLOCK.search(node.content):
            advice.append(_("The content holds a pasted recall block, which only points at memories. Take it out."))
        if twins := twins_of(node, visibility, LIKELIEST_TWINS + 1):
            advice.append(_on_twin(twins[0]))
        if node.is_boot:
            advice += _on_boot_size()
        elif settings[DISCLOSURE_WARNINGS_ON]:
            advice += _on_likely_prompts(node, written)
    return advice


def telling_terms(text: str) -> set[str]:
    """Those that could set one situation apart from another."""
    return {term for term in set(terms(text)) - _general_terms() if rarity(term) >= COMMONPLACE_RARITY}


@cache
def _general_terms() -> frozenset[str]:
    return frozenset(terms(GENERAL_WORDS))


def _on_twin(twin: Hit) -> str:
    if twin.source:
        text = _("The repository says nearly the same in `%(source)s`. If that is wrong, change the file instead.")
        return text % {"source": twin.source}
    text = _("%(uri)s says nearly the same. If both are about one thing, update that one and delete this one.")
    return text % {"uri": twin.uri.quoted}


def _on_disclosure(disclosure: str) -> list[str]:
    if not disclosure.strip():
        return [_("This memory has no disclosure. Add one sentence that names the situation in which it matters.")]
    if SEVERAL_SITUATIONS.search(disclosure):
        return [_("The disclosure seems to list several situations. Keep one, and give each other its own memory.")]
    if not telling_terms(disclosure):
        return [_("The disclosure would fit any prompt. Name the concrete situation, such as a task or an error.")]
    return []


def _on_likely_prompts(node: Node, written: Collection[str]) -> list[str]:
    if not node.content.strip():  # so it is never recalled
        return []
    if not node.likely_prompts:
        return [_("It has no likely prompts. Add four things that a user might type when it is needed.")]
    if "likely_prompts" in written:
        return []
    text = _("Do its likely prompts still fit? If not, replace them: %(prompts)s")
    return [text % {"prompts": " | ".join(clip(prompt, QUOTED_PROMPT_CHARS) for prompt in node.likely_prompts)}]


def _on_boot_size() -> list[str]:
    sizes = {node.uri: len(node.content.encode()) for node in Node.objects.at(BOOT_URIS)}
    largest = max(sum(sizes.get(role.uri, 0) for role in boot_roles_for(each.runtime)) for each in BOOT_ROLES)
    if largest <= BOOT_BUDGET_BYTES:
        return []
    text = _(
        "The boot memories take %(size)s bytes, and about %(limit)s fit into a session start, so some will be left "
        "out. Shorten them, and move details into ordinary memories."
    )
    return [text % {"size": f"{largest:,}", "limit": f"{BOOT_BUDGET_BYTES:,}"}]
