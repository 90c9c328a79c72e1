"""Reading and changing settings. Nothing is cached, so a change reaches every process at once."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from common.db.locks import Lock, lock_until_commit
from common.db.sql import Read
from common.errors import BadSettings
from common.jobs import Cue, announce
from settings_app.declarations import SECTIONS, SETTINGS, Setting, Values, setting_for
from settings_app.models import StoredSetting

STORED_SETTINGS = Read("select key, value::text from settings_app_storedsetting")


def current_settings() -> Values:
    return Values({key: json.loads(value) for key, value in STORED_SETTINGS.rows()})


@transaction.atomic
def change_settings(patch: Mapping[str, Any], reset: Iterable[str] = ()) -> Values:
    """Apply all of it or none of it."""
    lock_until_commit(Lock.SETTINGS)
    before = current_settings()
    after = patched_settings(before, patch, reset)
    StoredSetting.objects.filter(key__in=before.stored.keys() - after.stored.keys()).delete()
    for key, value in after.stored.items():
        if key not in before.stored or before.stored[key] != value:
            StoredSetting(key=key, value=value).save()
    for section in {setting_for(key).section for key in (*patch, *reset)}:
        for react in section.on_change:
            react(after)
        for compare in section.on_switch:
            compare(before, after)
    announce(Cue.SETTINGS)
    return after


def try_connection(section_name: str, patch: Mapping[str, Any]) -> tuple[str, str]:
    """Test a section as it would be with the patch, which is not saved."""
    testable = {name: section.test for name, section in SECTIONS.items() if section.test}
    if section_name not in testable:
        raise BadSettings(f"`section` must be one of: {', '.join(testable)}.")
    return testable[section_name](patched_settings(current_settings(), patch, ()))


def patched_settings(before: Values, patch: Mapping[str, Any], reset: Iterable[str]) -> Values:
    for section in SECTIONS.values():
        patch = {**section.implied(patch), **patch}
    dropped = {setting_for(key).key for key in reset}
    kept = {key: value for key, value in before.stored.items() if key not in dropped}
    after = Values(kept | {key: setting_for(key).validated(value) for key, value in patch.items()})
    strayed = {
        key for key, setting in SETTINGS.items() if key not in patch and _has_moved(setting.sent_to, before, after)
    }
    strayed.update(*(section.outdated(before, after, patch) for section in SECTIONS.values()))
    after = Values({key: value for key, value in after.stored.items() if key not in strayed})
    for section in {setting_for(key).section for key in (*patch, *dropped)}:
        for check in section.checks:
            check(after)
    return after


def _has_moved(url: Setting[str] | None, before: Values, after: Values) -> bool:
    """A key that was saved before any URL belongs to the first one."""
    if url is None or not before[url]:
        return False
    return url.place_of(before[url]) != url.place_of(after[url])
