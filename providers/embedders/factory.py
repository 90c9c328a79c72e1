from functools import lru_cache

from providers.embedders.base import LOCAL, Embedder, EmbedderConfig
from providers.embedders.endpoint import EndpointEmbedder
from providers.embedders.local import LocalEmbedder


@lru_cache(maxsize=3)  # the model that serves, the one that will, and one being tested
def embedder_for(config: EmbedderConfig) -> Embedder:
    return LocalEmbedder(config.model) if config.provider == LOCAL else EndpointEmbedder(config)
