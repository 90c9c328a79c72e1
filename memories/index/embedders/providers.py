from functools import lru_cache

from memories.index.embedders.base import LOCAL, Embedder, EmbedderConfig
from memories.index.embedders.endpoint import EndpointEmbedder
from memories.index.embedders.local import LocalEmbedder


@lru_cache(maxsize=3)  # the model that serves, the one that will, and one being tested
def embedder_for(config: EmbedderConfig) -> Embedder:
    return LocalEmbedder(config.model) if config.provider == LOCAL else EndpointEmbedder(config)
