from importlib.metadata import version

VERSION = version("lore-memory-server")
