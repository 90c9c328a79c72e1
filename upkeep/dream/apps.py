from django.apps import AppConfig


class DreamConfig(AppConfig):
    name = "upkeep.dream"

    def ready(self) -> None:
        from memories.purge import PURGE_LISTENERS
        from upkeep.dream.successions import remove_splits_that_made

        PURGE_LISTENERS.append(remove_splits_that_made)
