from tests.memories.followed.library import SECTION, follow


def test_a_repositorys_text_is_never_sent(api, dream):
    follow(api)
    api.update(SECTION, glossary=["rollback"])  # so it has the history that Dream asks for
    dream.find("language", SECTION)
    assert not dream.run().proposals.exists()
    assert not dream.llm.requests
