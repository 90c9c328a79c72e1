from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class SettingsConfig(AppConfig):
    name = "settings_app"

    def ready(self) -> None:
        autodiscover_modules("settings")
