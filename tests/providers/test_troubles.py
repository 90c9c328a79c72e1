import re

import pytest
from django.utils import translation

from providers.troubles import PLACEHOLDER, Trouble, translated
from tests.loreproject.console.test_settings_page import opened
from tests.support.worker import catch_up

CHINESE = re.compile("[\u4e00-\u9fff]")


@pytest.mark.parametrize("trouble", Trouble)
def test_a_stored_trouble_is_said_again_in_chinese_with_its_facts(trouble):
    facts = {
        name: f"<{name}: 100% (so). Check>" if name == "quote" else name for name in PLACEHOLDER.findall(trouble.value)
    }
    stored = trouble.told(**facts)
    assert translated(stored) == stored
    with translation.override("zh-hans"):
        assert translated(stored) == translation.gettext(trouble.value) % facts
        assert CHINESE.search(translated(stored))


def test_a_trouble_inside_another_is_translated_too():
    with translation.override("zh-hans"):
        assert "Check" not in translated(Trouble.REFUSES_MANY.told(count=3, trouble=Trouble.MIXED_SIZES.told()))


def test_the_chinese_console_translates_connection_tests_and_what_the_worker_stored(api, owner, endpoint, settings):
    owner.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    form = opened("embedding") | {"test": 1}
    assert "64 维" in owner.post("/panels/settings/embedding", form).text
    endpoint.fault = lambda request: (401, b"key expired")
    api.create("notes://1")
    catch_up()
    for page in (owner.post("/panels/settings/embedding", form), owner.get("/setup")):
        assert ("key expired 请检查 API 密钥" in page.text, "Check the API key" in page.text) == (True, False)
    assert "Check the API key" in api.index()["error"]
