from django.apps import AppConfig


class ChecksConfig(AppConfig):
    name = "recall.checks"

    def ready(self) -> None:
        from memories.purge import PURGE_LISTENERS
        from recall.checks.pages import describe_forecast
        from recall.checks.services import remove_checks_of
        from recall.settings import RECALL

        PURGE_LISTENERS.append(remove_checks_of)
        RECALL.effects = describe_forecast
