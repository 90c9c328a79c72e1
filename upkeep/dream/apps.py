from django.apps import AppConfig


class DreamConfig(AppConfig):
    name = "upkeep.dream"

    def ready(self) -> None:
        from memories.purge import PURGE_LISTENERS
        from memories.splitting import SPLIT_LISTENERS
        from memories.undo.services import UNDO_LISTENERS
        from upkeep.dream.successions import follow_successions, record_split, remove_splits_that_made

        PURGE_LISTENERS.append(remove_splits_that_made)
        SPLIT_LISTENERS.append(record_split)
        UNDO_LISTENERS.append(follow_successions)
