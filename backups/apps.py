from django.apps import AppConfig


class BackupsConfig(AppConfig):
    name = "backups"

    def ready(self) -> None:
        from backups.holding import backups_holding
        from memories.purge import COPY_FINDERS

        COPY_FINDERS.append(backups_holding)
