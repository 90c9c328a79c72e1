"""None of these tests has an embedder, so only words can match."""

import pytest

from memories.index.words import words


@pytest.mark.parametrize(
    ("content", "query"),
    [
        ("发布前必须先备份订单数据库", "订单数据库"),
        ("Redis缓存放在D盘", "缓存"),
        ("Redis缓存放在D盘", "D盘"),
        ("Redis缓存放在D盘", "redis"),
        ("退款由财务团队审批", "財務團隊審批"),
        ("財務團隊審批退款", "财务团队"),
        ("Staging listens on port 8443", "ＳＴＡＧＩＮＧ　８４４３"),
        ("We deployed on Fridays", "deploying"),
        ("Set max_retry_count first", "maxRetryCount"),
        ("Call handleNextAction there", "next action"),
        ("See src/billing/invoice.py", "invoice.py"),
        ("Restart pgbouncer", "\x1b[31mpgbouncer\x1b[0m"),
        ("PW-4102 means a missing code", "pw-4102"),
    ],
)
def test_the_same_words_match_however_they_are_written(api, content, query):
    api.create("notes://1", content)
    api.create("notes://2", "Unrelated. 无关内容。")
    assert api.found(query) == ["notes://1"]


def test_symbols_in_a_term_tell_memories_apart(api):
    contents = [
        "The parser is C++.",
        "The installer is C#.",
        "Never use git push -f.",
        "The driver is C.",
        "Always git push.",
    ]
    for number, content in enumerate(contents):
        api.create(f"notes://{number}", content)
    assert [api.found(query)[0] for query in ("C++", "C#", "push -f")] == ["notes://0", "notes://1", "notes://2"]


@pytest.mark.parametrize("query", ["ok", "good morning", "%", "_", ".*", "'; drop table", "\\"])
def test_only_whole_words_match_and_only_literally(api, query):
    api.create("notes://a", "Loki stores logs", glossary=["Loki", "Go"])
    assert api.found(query) == []


def test_a_chinese_glossary_term_matches_wherever_jieba_cuts(api):
    api.create("notes://1", "See the wiki.", glossary=["研究生"])
    assert api.search("我们研究生命科学")[0]["cues"] == ["研究生"]


@pytest.mark.parametrize("typed", ["zephrypay", "zepyrpay", "zephyrpai", "xzephyrpay"])
def test_a_slip_in_a_glossary_term_is_forgiven(api, typed):
    api.create("notes://1", "See the wiki.", glossary=["Zephyrpay"])
    assert api.search(f"is {typed} down")[0]["cues"][0] == "Zephyrpay"


def test_a_real_word_is_not_taken_for_a_slip(api):
    api.create("notes://1", "See wiki.", glossary=["stripe"])
    assert api.found("strike") == []


def test_cues_are_the_terms_that_really_matched(api):
    api.create("notes://1", "The warehouse closes at noon.", glossary=["aardvark", "stocktake"])
    assert api.search("when is the warehouse stocktake")[0]["cues"] == ["stocktake", "warehouse"]


@pytest.mark.parametrize("query", ["登录", "sign in", "work tree"])
def test_related_words_match_across_languages_and_spellings(api, query):
    api.create("notes://1", "Login worktree")
    api.create("notes://2", "Kestrels nest")
    assert api.found(query) == ["notes://1"]


SENTENCES = {
    "회의록은 Notion에 저장한다.": ["Notion", "회의록", "회의록을", "회의", "저장해줘"],
    "키는 금고에서만 꺼낸다": ["키를", "금고"],
    "議事録はConfluenceのデータベースサーバーにあります": ["confluence", "議事録", "サーバー", "ﾃﾞｰﾀﾍﾞｰｽ"],
    "บันทึกการประชุมเก็บไว้ในJiraเสมอ": ["jira", "ประชุม"],
    "ກອງປະຊຸມເລີ່ມຕອນເຊົ້າ": ["ປະຊຸມ"],
    "កំណត់ហេតុប្រជុំរក្សាទុក": ["ប្រជុំ"],
    "အစည်းအဝေးမှတ်တမ်းကိုသိမ်းပါ": ["မှတ်တမ်း"],
    "बैठक की किताबें यहाँ हैं।": ["किताबें", "किताब"],
    "சென்னையில் அலுவலகம்": ["சென்னை"],
    "نحفظ الملفات بالخَادِم وSlack": ["خادم", "الخادم", "ملفات", "slack"],
    "הקבצים נשמרים ובשרת": ["שרת", "השרת", "קבצים"],
    "Ọ̀rọ̀ aṣínà": ["ọ̀rọ̀"],
}


def test_a_word_is_found_in_scripts_that_have_no_spaces_or_attach_particles(api):
    for number, sentence in enumerate(SENTENCES):
        api.create(f"notes://{number}", sentence)
    expected = {query: [f"notes://{n}"] for n, queries in enumerate(SENTENCES.values()) for query in queries}
    assert {query: api.found(query) for query in expected} == expected


@pytest.mark.parametrize(("term", "prompt"), [("회의록", "회의록은 어디에 있어?"), ("ประชุม", "การประชุมเริ่มกี่โมง")])
def test_a_glossary_term_matches_with_particles_or_inside_a_run(api, term, prompt):
    api.create("notes://1", "See the wiki.", glossary=[term])
    assert api.search(prompt)[0]["cues"][0] == term


def test_a_combining_mark_stays_in_its_word_unless_it_styles_an_emoji():
    assert words("हिन्दी")[0] == "हिन्दी"
    assert words("1️⃣ ⚠️deploy за́мок") == ["1", "deploy", "за́мок"]
