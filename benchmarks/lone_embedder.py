"""Runs in any checkout: embeds the texts on each line of its input, and prints the processor time and the vectors."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

import django


def main() -> None:
    django.setup()
    package = "providers.embedders" if Path("providers").is_dir() else "memories.index.embedders"
    base = import_module(f"{package}.base")
    embedder = import_module(f"{package}.local").LocalEmbedder(base.DEFAULT_MODEL)
    embedder.prepare()
    for line in sys.stdin:
        texts, started = json.loads(line), time.process_time()
        vectors = embedder.embed(texts, base.Role.MEMORY)
        print(json.dumps([time.process_time() - started, vectors.tolist()]), flush=True)


if __name__ == "__main__":
    main()
