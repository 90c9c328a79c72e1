from loreproject.stack.model_copies import fetch_models
from providers.embedders.factory import embedder_for
from tests.providers.test_local_models import folder  # noqa: F401  (a fixture)
from tests.support.worker import catch_up


def test_a_machine_without_the_worker_s_cache_says_so_and_gets_its_own_copy(api, folder, settings, tmp_path):  # noqa: F811
    api.configure({"embedding.model": str(folder)})
    api.create("notes://fox", "red fox")
    catch_up()
    assert api.ok("GET", "/health")["recall"] == "full"

    settings.MODELS_DIR = tmp_path / "another machine"
    embedder_for.cache_clear()
    assert api.ok("GET", "/health")["recall"] == "keywords_only"
    fetch_models()
    assert "notes://fox" in api.scores("the red fox")
    assert api.ok("GET", "/health")["recall"] == "full"
