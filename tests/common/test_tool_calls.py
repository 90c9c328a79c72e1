import pytest

from common.globs import glob_matches
from common.tool_calls import ToolCall, may_matter

WATCH = {
    "on": True,
    "globs": ["src/billing/**"],
    "names": ["schema.sql"],
    "commands": ["git push --force", "--no-verify"],
}


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("src/billing/**", "src/billing/a/b.py", True),
        ("src/billing", "src/billing/b.py", True),
        ("./src/billing/", "src/billing/b.py", True),
        ("src\\billing\\*.py", "src/billing/b.py", True),
        ("src/billing/**", "lib/src/billing/b.py", False),
        ("src/*.py", "src/a/b.py", False),
        ("src/**/*.py", "src/b.py", True),
        ("*.{ts,tsx}", "app/page.tsx", True),
        ("/Makefile", "docs/Makefile", False),
        ("app/[id]/*", "app/[id]/page.tsx", True),
        ("app/[[]id]/*", "app/[id]/page.tsx", True),
        ("", "a.py", False),
        ("{a,b}" * 40, "a.py", False),
        ("**/a/" * 40 + "b", "a/" * 100 + "c", False),
    ],
)
def test_globs_match_as_in_rule_files(glob, path, matches):
    assert glob_matches(glob, path) == matches


@pytest.mark.parametrize(
    ("call", "matters"),
    [
        (ToolCall("command", "make", failed=True), True),
        (ToolCall("command", "make", after_failures=2), True),
        (ToolCall("command", "cd x && CI=1 /usr/bin/git push origin --force"), True),
        (ToolCall("command", "git commit --no-verify"), True),
        (ToolCall("command", "git push origin"), False),
        (ToolCall("command", "echo 'a; git push --force'"), False),
        (ToolCall("edit", paths=["src/billing/tax.py"]), True),
        (ToolCall("read", paths=["db/Schema.sql"]), True),
        (ToolCall("read", paths=["src/cart.py"]), False),
    ],
)
def test_only_calls_that_a_memory_may_speak_of_are_sent(call, matters):
    assert may_matter(call, WATCH) == matters
    assert may_matter(call, None)
    assert not may_matter(call, WATCH | {"on": False})
