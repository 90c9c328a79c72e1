"""All parsing and rendering of Markdown, within an allowance of time and output that goes with the text's length.

A few kilobytes of sparse tables or reference links expand a thousandfold, and brackets that never close take time in
the square. No list of such shapes would be complete, so the work itself is metered. Past its allowance, a text is
treated as plain text, and none of it is left out.
"""

from time import thread_time

from markdown_it import MarkdownIt
from markdown_it.ruler import StateBase
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

MAX_RENDERED_CHARS = 30_000  # even ordinary Markdown beyond this takes longer than a page may
# Of the processor, so that a busy machine changes nothing. Ordinary text takes a tenth of this.
BASE_S, S_PER_CHAR = 0.25, 10e-6
BASE_OUTPUT, OUTPUT_PER_CHAR = 20_000, 10
LEAST_OUTPUT_PER_TOKEN = 3  # `<td></td>` is three tokens


class OverAllowance(Exception):
    pass


class Allowance:
    def __init__(self, text: str) -> None:
        self._deadline = thread_time() + BASE_S + S_PER_CHAR * len(text)
        self._max_output = BASE_OUTPUT + OUTPUT_PER_CHAR * len(text)

    def check(self, output: int = 0) -> None:
        if output > self._max_output or thread_time() > self._deadline:
            raise OverAllowance


class MeteredTokens(list[Token]):
    """One step of the parser can make a whole table."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance

    def append(self, token: Token) -> None:
        if len(self) % 100 == 0:
            self._allowance.check(LEAST_OUTPUT_PER_TOKEN * len(self))
        super().append(token)


def _meter_tokens(state: StateCore) -> None:
    state.tokens = MeteredTokens(state.env["allowance"])


def _meter_step(state: StateBase, *_position: object) -> bool:
    """A rule that matches nothing, and is tried before each other."""
    state.env["allowance"].check()
    return False


def _refuse_depth(state: StateBlock, *_position: object) -> bool:
    if state.level + 2 >= state.md.options.maxNesting:  # where the parser would drop the rest of the text
        raise OverAllowance
    return False


def _metered(parser: MarkdownIt) -> MarkdownIt:
    parser.core.ruler.before("block", "meter", _meter_tokens)
    parser.block.ruler.before("table", "meter", _meter_step, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.inline.ruler.before("text", "meter", _meter_step)
    return parser


BLOCKS = _metered(MarkdownIt().disable("inline"))  # what is within a line takes most of the time
# HTML in a memory stays text, and an image stays a link, so that opening a page sends nothing anywhere.
PAGE = _metered(MarkdownIt("js-default", {"breaks": True}).disable("image"))
PAGE.block.ruler.before("table", "depth", _refuse_depth)


def blocks_of(text: str) -> list[Token]:
    """Plain text has none."""
    try:
        return BLOCKS.parse(text, {"allowance": Allowance(text)})
    except OverAllowance:
        return []


def html_of(text: str) -> str | None:
    """None for a text that must be shown as it is."""
    if len(text) > MAX_RENDERED_CHARS:
        return None
    env = {"allowance": (allowance := Allowance(text))}
    try:
        tokens = PAGE.parse(text, env)
        # Each use of a reference shares its address and title until it is written out.
        inlines = (inline for token in tokens for inline in token.children or ())
        allowance.check(sum(len(str(value)) for inline in inlines for value in inline.attrs.values()))
        html: str = PAGE.renderer.render(tokens, PAGE.options, env)
        allowance.check(len(html))
    except OverAllowance:
        return None
    return html
