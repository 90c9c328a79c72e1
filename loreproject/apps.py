from importlib import import_module

from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "loreproject"

    def ready(self) -> None:
        # Usually done in `__init__.py`, which stays empty so that the `lore` command starts quickly.
        import_module("loreproject.celery")
