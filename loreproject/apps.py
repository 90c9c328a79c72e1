from importlib import import_module

from django.apps import AppConfig
from django.contrib import admin
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class ProjectConfig(AppConfig):
    name = "loreproject"

    def ready(self) -> None:
        # Usually done in `__init__.py`, which stays empty so that the `lore` command starts quickly.
        import_module("loreproject.celery")
        autodiscover_modules("tasks")  # in every process, since any may announce a cue
        admin.site.site_header = admin.site.site_title = _("Memory server")
