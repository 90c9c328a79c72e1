def advice(api, uri, content):
    cues = {"disclosure": "When configuring the gateway", "likely_prompts": ["which port is it on"]}
    return " ".join(api.create(uri, content, **cues)["warnings"])


def test_a_near_duplicate_is_saved_with_a_warning_that_names_the_other(api):
    assert advice(api, "p://first", "The shop API listens on port 8080.") == ""
    assert "`p://first` says nearly the same" in advice(api, "p://second", "The shop API listens on port 9090.")
    assert api.children("p://") == ["p://first", "p://second"]


def test_memories_that_are_only_alike_get_none(api):
    assert advice(api, "p://a", "Staging uses port 8080.") == advice(api, "p://b", "Production uses port 9090.") == ""


def test_an_edit_into_a_copy_of_a_boot_memory_is_noticed(api):
    api.create("core://agent", "回答要简短，先给结论，再给理由。")
    api.create("p://a")
    assert "`core://agent`" in api.update("p://a", content="回答要简短，先给结论，再给理由")["warnings"][0]


def test_a_pasted_recall_block_is_noticed_but_a_mention_is_not(api):
    assert "recall block" in advice(api, "p://a", '<recall session_id="s1">\n0.75 | p://x | deploy\n</recall>')
    assert advice(api, "p://b", "Copy both ids from the <recall> tag.") == ""
