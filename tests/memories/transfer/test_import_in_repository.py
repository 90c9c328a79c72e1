import pytest
from click.testing import CliRunner

from loreproject.cli.commands.import_ import import_
from memories.transfer.exporting import export_folder
from tests.client.hook.test_projects import git
from tests.memories.transfer.library import import_folder, library

RULES = "## Tests\nRun pytest.\n\n## Style\nUse ruff.\n"


@pytest.fixture
def repository(api, vault):
    root = vault({"CLAUDE.md": RULES, "docs/deploy.md": "Run make release."})
    git(root, "init")
    git(root, "remote add origin git@example.com:me/My-Shop.git")
    return root


def run(path, *options):
    return CliRunner().invoke(import_, [str(path), *options], catch_exceptions=False).output


def written():
    return {uri for uri, (content, *_) in library().items() if content}


def test_a_file_goes_under_the_remotes_project_at_one_address_however_it_is_imported(repository):
    run(repository / "CLAUDE.md")
    run(repository / "docs/deploy.md")
    assert written() == {f"project://my_shop/{path}" for path in ("claude/tests", "claude/style", "docs/deploy")}
    assert "Added 0 memories" in run(repository / "docs")
    assert "Added 0 memories" in run(repository)


def test_a_stored_project_then_a_lore_json_and_then_the_option_decide(api, repository):
    api.create("project://vault", "")
    run(repository / "docs")
    (repository / ".lore.json").write_text('{"project": "project://acme"}')
    run(repository / "docs")
    run(repository / "docs", "--under", "notes://mine")
    assert written() == {"project://vault/docs/deploy", "project://acme/docs/deploy", "notes://mine/deploy"}


def test_a_submodule_with_no_project_goes_under_its_superprojects(api, repository):
    api.create("project://my_shop", "")
    git(repository / "docs", "init")
    (repository / ".gitmodules").write_text('[submodule "docs"]\n\tpath = docs\n')
    run(repository / "docs/deploy.md")
    assert written() == {"project://my_shop/docs/deploy"}


def test_an_earlier_import_is_not_doubled_and_only_what_is_new_goes_under_the_project(repository):
    import_folder(repository / "CLAUDE.md")
    before = library()
    assert "An earlier import put it at `notes://vault/claude`" in run(repository / "CLAUDE.md")
    assert library() == before
    (repository / "CLAUDE.md").write_text(RULES.replace("ruff", "black") + "\n## Logs\nUse Loki.\n")
    assert "differs in: content" in run(repository / "CLAUDE.md")
    assert written() - before.keys() == {"project://my_shop/claude/logs"}


def test_an_earlier_import_elsewhere_decides_where_a_file_is_cut(repository):
    import_folder(repository / "CLAUDE.md")
    before = written()
    (repository / "CLAUDE.md").write_text(RULES + "\n# Logs\nUse Loki.\n\n# Mail\nUse SES.\n")
    run(repository / "CLAUDE.md")
    assert written() - before == {"project://my_shop/claude/logs", "project://my_shop/claude/mail"}


def test_another_folder_of_the_same_name_is_no_earlier_import(api, repository):
    api.create("notes://docs", "")
    api.create("notes://docs/deploy", "Copy the files by FTP.")
    run(repository / "docs")
    assert "project://my_shop/docs/deploy" in written()


def test_an_export_that_is_kept_in_a_repository_keeps_its_addresses(api, repository):
    api.create("notes://a", "Text.")
    before = library()
    export_folder(repository / "memories")
    api.node("DELETE", "notes://a")
    run(repository / "memories")
    assert library() == before
