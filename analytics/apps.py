from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AnalyticsConfig(AppConfig):
    name = "analytics"
    verbose_name = _("Analytics")

    def ready(self) -> None:
        from analytics.conversations import context_of
        from analytics.opens import note_open
        from analytics.purging import clear_from_log
        from analytics.retention import erase_old_prompts
        from analytics.settings import LOG
        from memories.opening import OPEN_LISTENERS
        from memories.purge import PURGE_LISTENERS
        from memories.visibility import CONVERSATION_LOOKUPS

        LOG.on_change.append(erase_old_prompts)
        OPEN_LISTENERS.append(note_open)
        PURGE_LISTENERS.append(clear_from_log)
        CONVERSATION_LOOKUPS.append(lambda session_id: context_of(session_id).visibility)
