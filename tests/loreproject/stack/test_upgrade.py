import json
import subprocess
import sys

from tests.backups.support import export, lore
from tests.support.stack import Stack


def test_a_library_survives_an_upgrade_and_a_move_to_a_new_home(api):
    """The new home is the one that the tests themselves run in."""
    with Stack() as old:
        old.start().api.create("notes://deploy", "We deploy on Mondays.")
        old.api.update("notes://deploy", content="We deploy to production on Tuesdays.")
        old.api.configure({"backup.enabled": False, "backup.directory": str(old.home.token_file / "unusable")})
        library = export(old.api)["tables"]

        downgrade = [sys.executable, "-m", "django", "migrate", "memories", "0001", "--settings=loreproject.settings"]
        subprocess.run(downgrade, env=old.environment, check=True, capture_output=True)
        old.home.backups.touch()  # so the home's own folder is unusable too
        assert "the database is unchanged" in old.lore("prepare", status=1)
        old.home.backups.unlink()
        assert "Backed up before the upgrade" in old.lore("prepare")  # as `lore up` runs it
        assert export(old.api)["tables"] == library
        assert "unusable" in old.api.ok("GET", "/health")["backup"]["error"]

        (file,) = old.home.backups.glob("*before-upgrade*")
        assert "`backup.directory` stays" in lore("restore", file)
        assert export(api)["tables"] | {"settings": []} == library | {"settings": []}
        assert api.found("tuesdays") == ["notes://deploy"]

        old.api.configure({"backup.directory": ""})
        chunks = iter([json.dumps({"action": "restore", "data": export(api)}).encode(), b" " * 3_000_000])
        reply = old.api.http.post("/api/backup", content=chunks, headers={"Authorization": f"Bearer {old.api.token}"})
        assert reply.json()["memories"] == 1
