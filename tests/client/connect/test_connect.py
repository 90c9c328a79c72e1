import json
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from client.connect import jsonc
from client.connect.connection import connection_file
from client.connect.hooks import OR_ELSE
from client.hook import start
from loreproject.cli.checkup import Level, check_hooks
from tests.client.connect.conftest import lore, snapshot, write
from tests.support.api import Api

OWN_HOOKS = '{\n  // mine\n  "hooks": {\n    "SessionStart": [\n      {"hooks": [{"command": "date"}]}\n    ]\n  }\n}\n'


def read(path):
    return tomllib.loads(path.read_text()) if path.suffix == ".toml" else jsonc.loads(path.read_text())


def token_of(host):
    return read(connection_file(host))["api_token"]


def scope_of(token):
    return Api(token).send("GET", "/tokens/self").json().get("scope")


@pytest.mark.parametrize(
    ("host", "hooks_file", "events", "timeout", "mcp_file", "servers", "client_type"),
    [
        (
            "claude-code",
            ".claude/settings.json",
            ["SessionStart", "UserPromptSubmit", "SubagentStart", "Stop", "PostToolUse", "PostToolUseFailure"],
            15,
            ".claude.json",
            "mcpServers",
            "claudecode",
        ),
        (
            "codex",
            ".codex/hooks.json",
            ["SessionStart", "UserPromptSubmit", "SubagentStart", "Stop", "PostToolUse"],
            15,
            ".codex/config.toml",
            "mcp_servers",
            "codex",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            ["SessionStart", "BeforeAgent", "AfterAgent", "AfterTool"],
            15_000,
            ".gemini/settings.json",
            "mcpServers",
            "gemini",
        ),
        (
            "cursor",
            ".cursor/hooks.json",
            ["sessionStart", "beforeSubmitPrompt", "afterAgentResponse", "postToolUse"],
            15,
            ".cursor/mcp.json",
            "mcpServers",
            "cursor",
        ),
    ],
)
def test_a_host_gets_hooks_mcp_and_a_token_of_its_own(
    server, home, host, hooks_file, events, timeout, mcp_file, servers, client_type
):
    before = snapshot(home)
    output = lore("connect", host)
    assert "Checked the hook" in output and "lore service install" in output
    hooks = read(home / hooks_file)["hooks"]
    assert list(hooks) == events
    for event, (entry,) in hooks.items():
        (handler,) = [entry] if host == "cursor" else entry["hooks"]
        assert ("matcher" in entry) is ("Tool" in event)
        assert handler.get("async", False) is ((host, event) == ("claude-code", "PostToolUse"))
        quick, (program, *rest) = map(shlex.split, handler["command"].split(OR_ELSE))
        assert quick == [sys.executable, "-I", "-S", start.__file__, host]
        assert (Path(program).is_absolute(), rest, handler["timeout"]) == (True, ["hook", host, "||", "true"], timeout)
    token, mcp = token_of(host), read(home / mcp_file)[servers]["lore"]
    assert mcp["url"] == f"{server}/api/mcp?client_type={client_type}"
    assert mcp["http_headers" if host == "codex" else "headers"] == {"Authorization": f"Bearer {token}"}
    assert mcp.get("alwaysLoad", False) is (host == "claude-code")
    assert scope_of(token) == "write" and token not in output

    connected = snapshot(home)
    lore("connect", host)
    assert snapshot(home) == connected
    assert "Revoked" in lore("disconnect", host)
    assert (snapshot(home), scope_of(token)) == (before, None)
    assert "Nothing to undo" in lore("disconnect", host)


def test_the_users_own_settings_survive_and_a_token_is_private(server, home):
    settings = write(home / ".gemini/settings.json", OWN_HOOKS)
    settings.chmod(0o644)
    lore("connect", "gemini")
    assert len(read(settings)["hooks"]["SessionStart"]) == 2
    assert [path.stat().st_mode & 0o777 for path in (settings, connection_file("gemini"))] == [0o600, 0o600]
    lore("disconnect", "gemini")
    assert settings.read_text() == OWN_HOOKS


def install_at(folder, monkeypatch):
    """The `lore` program, the Python and the hook's script of another install."""
    folder.mkdir()
    lore_program, python, package = (folder / name for name in ("lore", "python", "package"))
    lore_program.symlink_to(Path(sys.executable).with_name("lore"))
    python.symlink_to(sys.executable)
    package.symlink_to(Path(start.__file__).parents[2])
    monkeypatch.setattr(sys, "argv", [str(lore_program)])
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(start, "__file__", str(package / "client/hook/start.py"))
    return lore_program, python, package


def prompt_command(home):
    (group,) = read(home / ".codex/hooks.json")["hooks"]["UserPromptSubmit"]
    (handler,) = group["hooks"]
    return handler["command"]


def test_a_moved_program_replaces_its_entry_and_a_removed_one_blocks_nothing(server, home, monkeypatch):
    lore("connect", "codex")
    install_at(moved := home / 'it\'s "here" $now', monkeypatch)
    lore("connect", "codex")
    assert shlex.split(prompt_command(home))[0] == str(moved / "python")
    assert not list(check_hooks())
    shutil.rmtree(moved)
    assert subprocess.run(prompt_command(home), shell=True, capture_output=True).returncode == 0


def test_after_an_upgrade_to_another_python_the_hook_still_works_and_doctor_notes_it(server, home, monkeypatch):
    *_, package = install_at(home / "tools", monkeypatch)
    lore("connect", "codex")
    package.unlink()
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(home)})
    done = subprocess.run(prompt_command(home), shell=True, input=event, capture_output=True, text=True)
    assert "additionalContext" in done.stdout and not done.stderr
    (finding,) = check_hooks()
    assert finding.level == Level.NOTE and str(package) in finding.text


@pytest.mark.parametrize("then", ["connect", "disconnect"])
def test_the_released_command_is_replaced_or_removed(server, home, then):
    lore("connect", "codex")
    hooks, command = home / ".codex/hooks.json", prompt_command(home)
    connected = hooks.read_text()
    write(hooks, connected.replace(json.dumps(command), json.dumps(command.partition(OR_ELSE)[2])))
    (finding,) = check_hooks()
    assert finding.level == Level.NOTE and "faster" in finding.text
    lore(then, "codex")
    assert hooks.read_text() == connected if then == "connect" else not hooks.exists()


@pytest.mark.parametrize("left_behind", [None, "#!/gone/bin/python\n"])
def test_a_program_that_has_moved_is_reported_with_a_fix_that_works(server, home, monkeypatch, left_behind):
    with monkeypatch.context() as earlier:
        program, python, _ = install_at(home / "old place", earlier)
        lore("connect", "codex")
    assert not list(check_hooks())
    program.unlink()
    python.unlink()
    if left_behind:
        write(program, left_behind).chmod(0o755)
    (finding,) = check_hooks()
    assert finding.level == Level.FAULT and str(program) in finding.text
    assert finding.text.removeprefix("codex: ") in lore("connect")

    lore(*finding.text.split("`")[1].split()[1:])
    assert not list(check_hooks())
    (home / ".codex/hooks.json").unlink()
    assert "has no `lore hook`" in lore("connect")


def test_an_older_connection_is_told_to_connect_again_and_is_no_fault(server, home):
    lore("connect", "codex")
    hooks, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    connected = read(hooks), read(config)
    write(hooks, jsonc.remove(hooks.read_text(), ("hooks", "PostToolUse")))
    write(config, config.read_text().replace('omit_tools_from = ["deferred"]', ""))
    (finding,) = check_hooks()
    assert finding.level == Level.NOTE
    assert "PostToolUse" in finding.text and "omit_tools_from" in finding.text
    lore(*finding.text.split("`")[1].split()[1:])
    assert (read(hooks), read(config)) == connected
    assert not list(check_hooks())


def test_a_hook_that_does_not_work_fails_the_check(server, home, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(write(home / "lore", "not a program"))])
    monkeypatch.setattr(sys, "executable", str(home / "lore"))
    assert "brought no memory" in lore("connect", "cursor", status=1)


@pytest.mark.parametrize(
    ("host", "variable", "files"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ["settings.json", ".claude.json"]),
        ("codex", "CODEX_HOME", ["hooks.json", "config.toml"]),
        ("gemini", "GEMINI_CLI_HOME", [".gemini/settings.json"]),
        ("opencode", "XDG_CONFIG_HOME", ["opencode/opencode.json"]),
    ],
)
def test_a_dry_run_names_the_files_wherever_they_are_and_writes_none(home, monkeypatch, host, variable, files):
    monkeypatch.setenv(variable, str(home / "elsewhere"))
    output = lore("connect", host, "--dry-run")
    assert all(f"Would change {home / 'elsewhere' / name}:" in output for name in files)
    assert not snapshot(home)


def test_a_dry_run_of_either_command_shows_no_token(server, home):
    lore("connect", "opencode")
    (home / ".config/opencode/opencode.json").unlink()
    before = snapshot(home)
    assert token_of("opencode") not in lore("connect", "opencode", "--dry-run") + lore(
        "disconnect", "opencode", "--dry-run"
    )
    assert (snapshot(home), scope_of(token_of("opencode"))) == (before, "write")


def test_one_broken_file_leaves_all_untouched_and_the_server_unasked(home):
    write(home / ".claude/settings.json", OWN_HOOKS)
    write(home / ".claude.json", "{oops")
    before = snapshot(home)
    assert ".claude.json is not valid JSON" in lore("connect", "claude-code", status=1)
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("host", "name", "text", "replaced"),
    [
        (
            "claude-code",
            ".claude/settings.json",
            '{"enabledPlugins": {"lore@lore": true}}',
            lambda now: now["enabledPlugins"] == {"lore@lore": False},
        ),
        (
            "codex",
            ".codex/config.toml",
            '[plugins."lore@lore"]\nenabled = true\n',
            lambda now: not now["plugins"]["lore@lore"]["enabled"],
        ),
        (
            "codex",
            ".codex/config.toml",
            '[mcp_servers.lore]\nurl = "x"\nbearer_token_env_var = "T"\ntool_timeout_sec = 9\n',
            lambda now: (
                set(now["mcp_servers"]["lore"]) == {"url", "http_headers", "omit_tools_from", "tool_timeout_sec"}
            ),
        ),
        (
            "codex",
            ".codex/hooks.json",
            json.dumps(
                {
                    "hooks": {
                        "SessionStart": [
                            {"matcher": "x", "hooks": [{"command": "node /h/lore/hooks/rules-inject.mjs"}]}
                        ]
                    }
                }
            ),
            lambda now: "inject" not in str(now) and len(now["hooks"]["SessionStart"]) == 1,
        ),
        (
            "pi",
            ".lore/config.json",
            '{"api_token": "old", "mine": 1}',
            lambda now: now["mine"] and scope_of(now["api_token"]) == "write",
        ),
    ],
)
def test_lores_own_setup_is_replaced_only_when_asked(server, home, host, name, text, replaced):
    path = write(home / name, text)
    before = snapshot(home)
    assert "--replace" in lore("connect", host, status=1)
    assert snapshot(home) == before
    lore("connect", host, "--replace")
    assert replaced(read(path))
    lore("connect", host)


def test_opencode_gets_mcp_in_place_of_the_plugin_that_would_hide_it(server, home):
    plugin = write(home / ".config/opencode/plugins/lore-memory.js", "// Lore's")
    settings = write(home / ".config/opencode/opencode.jsonc", "{\n  // mine\n}\n")
    lore("connect", "opencode", "--replace")
    assert {path.name for path in plugin.parent.iterdir()} == {"lore-memory.js.off", "lore-hook.js"}
    assert read(settings)["mcp"]["lore"].items() >= {"type": "remote", "oauth": False}.items()


def test_opencodes_plugin_is_written_renewed_and_removed(server, home):
    before, plugin = snapshot(home), home / ".config/opencode/plugins/lore-hook.js"
    assert "Checked the hook" in lore("connect", "opencode")
    script = plugin.read_text()
    assert " hook opencode || true" in script and token_of("opencode") not in script
    for make_older in (plugin.unlink, lambda: plugin.write_text(f"{script}// older")):
        make_older()
        (finding,) = check_hooks()
        assert finding.level == Level.NOTE and "plugin" in finding.text
        lore("connect", "opencode")
        assert plugin.read_text() == script and not list(check_hooks())
    lore("disconnect", "opencode")
    assert snapshot(home) == before


def test_disconnect_leaves_an_entry_that_connect_did_not_write(home):
    path = write(home / ".cursor/mcp.json", '{"mcpServers": {"lore": {"url": "x"}}}')
    assert "Nothing to undo" in lore("disconnect", "cursor")
    assert path.exists()


def test_hooks_that_are_switched_off_are_a_step_for_the_user(server, home):
    write(home / ".codex/config.toml", "[features]\nhooks = false\n")
    output = lore("connect", "codex")
    assert "Remove features.hooks" in output and "/hooks" in output


def test_with_no_host_those_found_are_listed(server, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "No agent was found" in lore("connect")
    (home / ".codex").mkdir()
    (home / ".hermes").mkdir()
    lore("connect", "hermes")
    assert lore("connect").splitlines() == [
        "codex        run `lore connect codex`",
        f"hermes       connected to {server}",
    ]


def test_the_local_admin_token_is_not_sent_to_another_server(server, home, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "secret")
    monkeypatch.setenv("LORE_PORT", "1")  # which makes the test's server a remote one
    assert "--token" in lore("connect", "opencode", "--url", server, status=1)
    assert "service install" not in lore("connect", "opencode", "--url", f"{server}/", "--token", "secret")
    token = token_of("opencode")
    assert scope_of(token) == "write"
    lore("connect", "opencode", "--url", server)
    assert "was not revoked" in lore("disconnect", "opencode")
    lore("connect", "opencode", "--url", server, "--token", "secret")
    assert scope_of(token) == "write", "a name that is taken belongs to someone else"
    assert "Revoked" in lore("disconnect", "opencode", "--token", "secret")


def test_connecting_again_keeps_another_machines_server_and_follows_a_local_one(home, monkeypatch):
    asked = []
    monkeypatch.setattr("loreproject.cli.commands.connect.preview_connect", lambda _, to, say: asked.append(to))
    for url in ("http://127.0.0.1:1", "https://memory.invalid"):
        write(connection_file("codex"), json.dumps({"base_url": url, "api_token": "stored"}))
        lore("connect", "codex", "--dry-run")
    assert [(to.is_local, to.url == url) for to in asked] == [(True, False), (False, True)]
    assert "--url" in lore("connect", "codex", "--dry-run", "--token", "whose", status=2)


def test_an_agents_token_is_used_as_it_is_and_never_revoked(server, api):
    lore("connect", "opencode")
    made = token_of("opencode")
    given = api.send("POST", "/tokens", {"name": "mine", "scope": "read"}).json()["token"]
    lore("connect", "opencode", "--token", given)
    assert (token_of("opencode"), scope_of(made)) == (given, None)
    lore("disconnect", "opencode")
    assert scope_of(given) == "read"


def test_a_revoked_token_is_replaced(server, api, home):
    lore("connect", "opencode")
    api.send("DELETE", "/tokens", name=read(connection_file("opencode"))["token_name"])
    lore("connect", "opencode")
    assert scope_of(token_of("opencode")) == "write"
    assert token_of("opencode") in (home / ".config/opencode/opencode.json").read_text()


def test_a_wrong_token_or_address_changes_nothing(server, home):
    before = snapshot(home)
    assert "does not accept" in lore("connect", "codex", "--token", "wrong", status=1)
    assert "Copy it again" in lore("connect", "codex", "--token", "“secret”", status=1)
    assert "not a server's address" in lore("connect", "codex", "--url", "localhost:1", status=1)
    assert "no path after it" in lore("connect", "codex", "--url", f"{server}/api", "--token", "secret", status=1)
    assert snapshot(home) == before


def test_a_stopped_server_is_named_with_the_fix(home):
    assert "lore up" in lore("connect", "codex", "--token", "any", status=1)
    assert not snapshot(home)


def test_a_sync_is_offered_only_in_a_repository_that_has_memory_on(server, home, monkeypatch):
    monkeypatch.chdir(write(home / "shop/README.md", "The shop.").parent)
    assert "lore sync" not in lore("connect", "cursor")
    (home / "shop/.git").mkdir()
    assert "Run `lore sync`" in lore("connect", "cursor")
    write(home / "shop/.lore.json", '{"mode": "off"}')
    assert "lore sync" not in lore("connect", "cursor")
