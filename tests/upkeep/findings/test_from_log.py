from django.core import serializers

from tests.upkeep.findings.support import act, add_twins, let_days_pass, listed, log, log_healthy_use, note, reports
from upkeep.findings.models import Finding

SUBJECTS = (
    "kafka lag",
    "lisbon hotel",
    "figma icons",
    "payroll dates",
    "webpack chunks",
    "退款流程",
    "gradle cache",
    "dns",
)


def add_kiosk(api, **fields):
    note(api, "p://kiosk", "Hold the recessed button for ten seconds.", "When the lobby kiosk hangs", **fields)


def miss_kiosk():
    for prompt in ("gandalf is frozen", "how do I wake gandalf", "gandalf again"):
        log(prompt, missed="p://kiosk")


def test_lines_that_nobody_opens_are_named_until_the_memory_is_edited(api):
    log_healthy_use(api)
    add_kiosk(api)
    for number in range(8):
        log(f"kiosk question {number}", "p://kiosk")
    assert listed() == [("unused", "p://kiosk")]
    api.update("p://kiosk", disclosure="When the lobby kiosk shows a black screen")
    assert listed() == []


def test_one_stray_open_does_not_hide_many_wasted_lines(api):
    log_healthy_use(api)
    add_kiosk(api)
    for number in range(25):
        log("kiosk", "p://kiosk", opened=number == 0)
    assert listed() == [("unused", "p://kiosk")]


def test_a_memory_is_not_blamed_for_a_runtime_that_opens_nothing_or_for_session_starts(api):
    log_healthy_use(api)
    add_kiosk(api)
    for _ in range(20):
        log("kiosk", "p://kiosk", runtime="hermes")
        log("kiosk", "p://kiosk", phase="startup")
    assert listed() == []


def test_a_memory_shown_for_unrelated_prompts_is_broad(api):
    log_healthy_use(api)
    add_kiosk(api)
    for prompt in SUBJECTS:
        log(prompt, "p://kiosk")
    assert listed() == [("broad", "p://kiosk")]
    assert {sample.prompt for sample in reports()[0].samples} == set(SUBJECTS)


def test_real_misses_give_the_term_that_then_makes_recall_find_it(api, owner):
    add_kiosk(api)
    for prompt in ("gandalf is frozen", "how do I wake gandalf", "gandalf again"):
        assert api.prompt(prompt) == ""
        api.tool("lore_search", query="lobby kiosk")
        api.tool("lore_get_node", uri="p://kiosk")
    (report,) = reports()
    assert (report.finding.kind, report.terms_to_add) == ("missed", ["gandalf"])
    act(owner, report, "add_terms", term=report.terms_to_add)
    assert api.shown("gandalf again") == ["p://kiosk"]
    assert listed() == []


def test_an_edit_that_does_not_help_leaves_the_misses_standing(api):
    add_kiosk(api)
    miss_kiosk()
    api.update("p://kiosk", priority=3)
    assert listed() == [("missed", "p://kiosk")]


def test_an_idle_priority_is_named_only_once_it_has_had_its_chance(api, owner):
    log_healthy_use(api)
    api.update("p://useful", priority=1)
    add_kiosk(api, priority=0)
    assert listed() == []
    let_days_pass(20)
    assert listed() == [("priority", "p://kiosk")]
    act(owner, reports()[0], "demote")
    assert api.read("p://kiosk")["priority"] == 2
    assert listed() == []


def test_a_glossary_lacks_the_language_in_which_the_memory_is_wanted(api, owner):
    note(api, "p://refunds", "Finance approves them.", "When approving a refund", glossary=["refund"])
    note(api, "p://redis", "It is flushed nightly.", "When using Redis", glossary=["Redis"])
    for prompt in ("退款谁审批", "客户要退款", "退款多久到账"):
        log(prompt, "p://refunds", opened=True)
        log(f"Redis {prompt}", "p://redis", opened=True)
    (report,) = reports()
    assert (report.finding.kind, report.terms_to_add) == ("language", ["退款"])
    act(owner, report, "add_terms", term="退款")
    assert listed() == []


def test_when_nearly_all_prompts_are_chinese_english_words_need_a_translation_and_names_do_not(api):
    note(api, "p://refunds", "Finance approves them.", "When approving a refund", glossary=["refund"])
    note(api, "p://redis", "It is flushed nightly.", "When using Redis", glossary=["Redis"])
    for prompt in ["帮我看看这个"] * 44 + ["退款谁审批", "客户要退款", "退款多久到账"] + ["Redis 挂了"] * 3:
        log(prompt)
    assert listed() == [("language", "p://refunds")]
    assert reports()[0].terms_to_add == ["退款"]


def test_the_worst_comes_first(api):
    add_twins(api)
    add_kiosk(api)
    api.create("p://bare", "Tea is on the second shelf.", likely_prompts=["where is it"])
    miss_kiosk()
    ranked = [(report.finding.kind, report.finding.harm) for report in reports()]
    assert ranked == [("missed", 3 + 3 * 3), ("duplicate", 10), ("disclosure", 2)]


def test_findings_hold_no_text_and_show_no_prompt_that_the_log_has_erased(api, owner):
    add_twins(api)
    add_kiosk(api)
    miss_kiosk()
    assert b"gandalf" in owner.get("/upkeep/findings").content
    stored = serializers.serialize("json", Finding.objects.all())
    assert not any(text in stored for text in ("gandalf", "nginx", "p://"))
    api.configure({"recall.log.store_prompts": False})
    page = owner.get("/upkeep/findings").content.decode()
    assert "no longer stored" in page
    assert "gandalf" not in page + api.tool("lore_findings")


def test_a_missed_prompt_is_taught_from_its_finding(api, owner):
    add_kiosk(api)
    miss_kiosk()
    (report,) = reports()
    assert "no longer stored" in act(owner, report, "teach:nonsense")
    act(owner, report, f"teach:{report.samples[0].query_id}")
    assert api.shown(report.samples[0].prompt) == ["p://kiosk"]
    assert listed() == []
