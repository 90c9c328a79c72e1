"""What a command and its output give away."""

import random
import re
import shlex
from contextlib import suppress
from itertools import product

import pytest

from client.hook.shell import READING_CODE, Command
from client.hook.telling import VERDICT, looks_failed, telling_lines

PRINTING = [
    *("cat .env", "/bin/cat -n a.txt", "head -n 5 a", "sed -n 1,9p a", "rg token", "grep -rn token", "jq . a.json"),
    *("git -C app show HEAD:a", "git diff", "gh pr diff 3", "tr a b < a", "curl file:///srv/a", "\\cat a", "cat $F"),
    *('git commit -m "$(cat a)"', "git submodule foreach 'cat a'"),
    *("gzip -dc a.gz", "tar -xOf a.tar", "cp a /dev/stdout"),
    *("ls | xargs cat", "find . -exec cat {} +", "make | grep -r key", "make | grep key a", "make | cat - a"),
    *("python -c 'print(open(\"a\").read())'", "node -e 'fs.readFileSync(a)'", "perl -ne print a", "echo $(<a)"),
]
WRAPPERS = [
    *("{} | sort", "make && {}", "make\n{}", "sudo -u app {}", "timeout 5 {}; false", "({})", "A=1 {} 2>&1"),
    *("docker exec app {}", "for f in a; do {}; done", "echo $({})", "bash <<'END'\n{}\nEND\nfalse"),
]
QUOTING_WRAPPERS = ["bash -lc {}", "ssh app {}", "eval {}"]


def test_a_command_that_prints_files_is_known_however_it_is_wrapped():
    chance = random.Random(0)
    for printing in PRINTING * 20:
        source = printing
        for wrapper in chance.sample(WRAPPERS + QUOTING_WRAPPERS, chance.randrange(4)):
            source = wrapper.format(shlex.quote(source) if wrapper in QUOTING_WRAPPERS else source)
        assert Command(source).prints_files(), source


@pytest.mark.parametrize(
    "source",
    [
        *(
            "pytest -q 2>&1 | tail -n 20",
            "make | grep -A 3 'error: x' | head -5",
            "alembic upgrade head",
            "git commit -m 'Sort by <name>'",
        ),
        *(
            "npm test </dev/null",
            "cat > a.txt <<END\nhello\nEND\nmake",
            "git commit -m \"$(cat <<'E'\nSay more of it\n\nBy: A <a@example.com>\nE\n)\"",
        ),
    ],
)
def test_a_filter_on_a_programs_output_prints_no_file(source):
    assert not Command(source).prints_files()


@pytest.mark.parametrize(
    ("source", "outline"),
    [
        ("cd app && FOO=1 make -j2 test 2>&1 | tail -5 # why", "cd app && FOO=1 make -j2 test 2>&1 | tail -5"),
        ("cat > a <<'END' && make\nit's private\n END\nprivate\nEND\nls", "cat > a << 'END' && make ; ls"),
        ("cat <<-A <<B\r\nprivate\r\n\tA\r\nprivate\r\nB", "cat <<- A << B"),
        ("tee a <<END\nprivate, and never ended", "tee a << END"),
        ("echo private >> a; printf private|tee a", "echo … >> a ; printf … | tee a"),
        ("tee a <<< private", "tee a <<< …"),
        ("sed -i s/old/private/ a", "sed -i … …"),
        ("python -c 'print(private)'", "python -c …"),
        ("curl -d '{\"private\":1}' localhost", "curl -d … localhost"),
        ("apply_patch '*** Begin Patch\n+private\n*** End Patch'", "apply_patch …"),
        ("bash -lc 'echo private > a && git push --force'", "bash -lc echo … > a && git push --force"),
        ('git commit -m "$(cat <<\'E\'\nsay "private\nE\n)" && git push', "git commit -m … && git push"),
        ("write 'a quote that is\nprivate and never closed", "write …"),
    ],
)
def test_an_outline_has_no_text_that_may_be_a_files(source, outline):
    assert Command(source).outline() == outline


@pytest.mark.parametrize(
    "excerpt",
    [
        '  File "a.py", line 1\n    raise ValueError(private)',
        "    def test_error():\n>       assert private\nE         - private",
        " 9 | error(private)\n   |       ^^^^^^^",
        "  > 12 | private",
        "/app/a.js:3\nthrow private\n^",
        "--- a\n+++ b\n@@ -1 +1 @@\n private\n-private error\n+private error",
        "3:error = private",
    ],
)
def test_source_that_a_failure_quotes_is_left_out(excerpt):
    lines = telling_lines(f"{excerpt}\n\x1b[31mError: no luck\x1b[0m", {"error = private"})
    assert lines[-1] == "Error: no luck" and "private" not in str(lines)


def test_the_error_is_found_in_a_long_output_and_masked():
    noise = "\n".join(f"step {number}" for number in range(1000))
    lines = telling_lines(f"{noise}\nfatal: cannot use postgres://app:Tr0ub4dor9x@db\n{noise}s", set())
    assert "fatal: cannot use postgres://app:[masked]@db" in lines and len(lines) < 10


@pytest.mark.parametrize(
    ("pattern", "pieces"),
    [
        (READING_CODE, "OPEN(|open (|read|Text|bytes|file|lines|all|_|.|file_get_contents|/dev/stdout|--to-stdout"),
        (READING_CODE, "perl|ruby|gunzip|unzip|gzip|bzip2|xz|zstd|tar| -p| -dc| xO"),
        (VERDICT, "Error|fatal|Panic|FAIL|Exception|: |Traceback (most|npm ERR!|ERR_A|ELIFECYCLE|make: ***|错误："),
        (VERDICT, "curl: (7)|1 failing|exit| code| status| 1|: |not found|Permission denied|connection refused"),
        (VERDICT, "BUILD FAILED|: |No such file or directory"),
    ],
)
def test_the_clues_of_a_pattern_hide_none_of_its_matches(pattern, pieces):
    texts = ["".join(chosen) for chosen in product(["", *pieces.split("|")], repeat=3)]
    matching = [text for text in texts if re.search(pattern.source, text)]
    assert matching and all(map(pattern.search, matching))


def test_words_are_cut_and_unquoted_as_shlex_does():
    chance = random.Random(0)
    for _ in range(2000):
        source = "".join(chance.choices("ab  '\"\\记", k=chance.randrange(12)))
        with suppress(ValueError):  # shlex refuses a quotation that is never closed
            assert shlex.split(source) == Command(source).words, source


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        *((text, True) for text in ("bash: jq: command not found", "1 failed, 9 passed", "a.c:3:1: error: no type")),
        *((text, True) for text in ("KeyError: 'a'", "npm ERR! code 1", "make: *** [all] Error 2", "FAIL\tapp 0.2s")),
        *((text, False) for text in ("", "9 passed, 0 failed", "Found 0 errors", " M errors.py", "warning: unused")),
    ],
)
def test_a_failure_is_told_by_its_words_where_there_is_no_status(output, failed):
    assert looks_failed(output) is failed
