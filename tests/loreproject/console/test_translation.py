import re

import polib
from django.conf import settings

MESSAGES = settings.LOCALE_PATHS[0] / "zh_Hans" / "LC_MESSAGES"


def test_every_message_is_translated_and_compiled():
    source = polib.pofile(str(MESSAGES / "django.po"))
    assert source.untranslated_entries() == source.fuzzy_entries() == []
    compiled = polib.mofile(str(MESSAGES / "django.mo"))
    assert {entry.msgid: entry.msgstr for entry in compiled} == {entry.msgid: entry.msgstr for entry in source}


def test_every_message_in_a_template_is_in_the_catalogue():
    known = {entry.msgid for entry in polib.pofile(str(MESSAGES / "django.po"))}
    texts = [file.read_text() for file in (settings.ASSETS / "templates").rglob("*.html")]
    used = {match[2] for text in texts for match in re.finditer(r"""(?:\{% translate |_\()(["'])(.+?)\1""", text)}
    assert (len(used) > 100, used - known) == (True, set())
