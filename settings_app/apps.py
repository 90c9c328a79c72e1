from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class SettingsConfig(AppConfig):
    name = "settings_app"
    verbose_name = _("Settings")

    def ready(self) -> None:
        autodiscover_modules("settings")
