from django.core.management import call_command


def test_the_openapi_schema_is_valid_and_has_no_gaps(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/lifecycle/event" in (tmp_path / "schema.yml").read_text()


def test_the_migrations_match_the_models(transactional_db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
