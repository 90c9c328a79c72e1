from importlib import import_module

from django.apps import AppConfig


class ProvidersConfig(AppConfig):
    name = "providers"

    def ready(self) -> None:
        for provider in ("embedders", "llm"):
            import_module(f"providers.{provider}.settings")
