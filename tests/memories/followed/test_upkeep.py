from memories.index.llm.writer import write_due_views
from memories.models import Node
from tests.agents.test_map import shop_map
from tests.memories.followed.library import FILE, ROLLBACK, SECTION, follow
from tests.memories.index.test_view_llm import connect
from tests.support.trees import plant
from tests.upkeep.findings.support import listed, log, log_healthy_use


def test_the_view_llm_is_sent_none_of_it(api, new_endpoint):
    follow(api)
    api.create("core://birds", "Kestrels nest up there.")
    llm = connect(api, new_endpoint)
    write_due_views()
    assert "Kestrels" in str(llm.requests)
    assert "kubectl" not in str(llm.requests)


def test_docs_give_only_findings_that_can_be_fixed_here(api):
    follow(api, deploy={"rollback": ROLLBACK, "again": f"{ROLLBACK} Twice."})
    log_healthy_use(api)
    for _ in range(10):
        log("ship it", f"{FILE}/again")
        log("production is broken", missed=SECTION)
    assert [finding for finding in listed() if FILE in str(finding)] == [("missed", SECTION)]


def test_a_note_that_repeats_the_docs_is_told_of_the_file_and_is_not_outdated_by_a_sync(api):
    api.create("project://shop", "")
    api.create("project://shop/older", f"{ROLLBACK} Always.")
    follow(api)
    api.start("s1", dir_name="shop")
    assert "A newer memory" not in api.tool("lore_get_node", uri="project://shop/older", session_id="s1")
    warnings = api.update("project://shop/older", content=ROLLBACK, session_id="s1")["warnings"]
    assert any("`deploy.md:3`" in warning for warning in warnings)
    assert [row["uri"] for row in api.ok("GET", "/browse/boot")["recent_memories"]] == [
        "project://shop/older",
        "project://shop",
    ]


def test_the_map_folds_docs_to_their_files_after_what_was_written(api):
    follow(api, deploy={"rollback": ROLLBACK}, readme={"start": "Run make."})
    api.create("project://shop/refunds")
    api.create(f"{SECTION}/on_fridays")
    assert shop_map(api).splitlines()[2:] == [
        "project://shop/: refunds",
        "The repository's docs, by file:",
        "project://shop/repo/: deploy readme",
        f"Notes on them: {SECTION}/on_fridays",
        "This project: project://shop",
    ]


def test_many_docs_take_only_the_room_that_is_left(api):
    api.configure({"lifecycle.map.max_bytes": 1500})
    follow(api, **{f"chapter_{letter}{other}": {} for letter in "abcdefghij" for other in "abcdefghijklmnopqrst"})
    plant(*(f"project://shop/topic_{letter}/part_{other}" for letter in "abcde" for other in "abcde"))
    text = shop_map(api)
    assert 1300 < len(text.encode()) <= 1500
    assert text.count("part_") == Node.objects.filter(path__contains="part_").count()
    assert " more\nThis project" in text
