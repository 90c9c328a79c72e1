"""Checks and examples in backups, in Markdown, and through an upgrade."""

import json

from django.core.management import call_command
from django.db import connection

from backups.services import back_up_before_migrations
from memories.policy import MAX_EXAMPLES
from memories.services import Edit, update_memory
from memories.transfer.exporting import export_folder
from recall.checks.expectations import saved_expectations
from tests.backups.support import export, restore
from tests.memories.transfer.library import import_folder
from tests.recall.checks.support import MISSED, OWNER, node, save, taught
from tests.support.api import refused
from tests.support.libraries import REFUNDS, REFUNDS_PROMPT, add_refunds


def test_a_backup_brings_back_checks_and_examples(api):
    add_refunds(api)
    plain = export(api)
    save(MISSED, project="tidepool")
    taught(MISSED)
    expected, full = saved_expectations(), export(api)

    assert "no saved checks" in restore(api, plain).json()["notes"][0]
    assert (saved_expectations(), api.shown(MISSED)) == ([], [])
    restore(api, full)
    assert (saved_expectations(), api.shown(MISSED)) == (expected, [REFUNDS])
    assert export(api)["tables"] == full["tables"]

    full["tables"]["checks"] *= 2
    assert "the check" in refused(restore(api, full | {"stats": {}}), 400)


def test_the_format_version_rises_only_with_something_that_an_older_server_would_drop(api):
    add_refunds(api)
    assert export(api)["version"] == 1
    check = save(MISSED)
    assert export(api)["version"] == 2
    check.delete()
    taught(MISSED)
    update_memory(node().uuid, Edit(examples=[]), OWNER)
    assert export(api)["version"] == 2  # it is still in the history


def test_a_database_from_before_checks_is_backed_up_upgraded_and_restored(api, tmp_path):
    add_refunds(api)
    api.configure({"backup.directory": str(tmp_path)})
    try:
        call_command("migrate", "checks", "zero", verbosity=0)
        call_command("migrate", "memories", "0002", verbosity=0)
        old = json.loads(back_up_before_migrations().path.read_bytes())
    finally:
        call_command("migrate", verbosity=0)
        connection.close()
    assert (old["version"], api.shown(REFUNDS_PROMPT), taught(MISSED)) == (1, [REFUNDS], [MISSED])

    del old["tables"]["checks"], old["stats"]["checks"]  # as the older server itself writes it
    for row in (*old["tables"]["nodes"], *old["tables"]["revisions"]):
        del row["examples"]
    assert restore(api, old).json()["memories"] == 2
    assert (node().examples, api.shown(REFUNDS_PROMPT)) == ([], [REFUNDS])


def test_examples_come_back_from_markdown_in_their_order(api, tmp_path):
    add_refunds(api)
    examples = ['why, "exactly": #1 [x]?', "null", "找谁签字，退钱", "--- a \\ b"]
    update_memory(node().uuid, Edit(examples=examples), OWNER)
    export_folder(tmp_path)
    assert "lore_examples" not in (tmp_path / "project/tidepool.md").read_text()
    api.node("DELETE", REFUNDS)
    assert import_folder(tmp_path).remarks == []
    assert node().examples == examples


def test_an_import_fits_examples_to_the_limits_and_says_so(api, tmp_path):
    examples = ["x" * 600, "use ghp_" + "a1B2" * 9, *map(str, range(MAX_EXAMPLES))]
    (tmp_path / "a.md").write_text(f"---\nlore_uri: notes://a\nlore_examples: {json.dumps(examples)}\n---\nText.")
    assert "Items left out of `lore_examples`: 2" in import_folder(tmp_path).remarks[-1].text
    assert node("notes://a").examples == ["use [masked]", *examples[2:-1]]
