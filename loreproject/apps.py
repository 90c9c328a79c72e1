from importlib import import_module

from django.apps import AppConfig
from django.contrib import admin
from django.utils.translation import gettext_lazy as _


class ProjectConfig(AppConfig):
    name = "loreproject"

    def ready(self) -> None:
        # Usually done in `__init__.py`, which stays empty so that the `lore` command starts quickly.
        import_module("loreproject.celery")
        admin.site.site_header = admin.site.site_title = _("Memory server")
