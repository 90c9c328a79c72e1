"""A repository's docs, as the client reads them and the server takes them."""

from typing import NamedTuple

MAX_FILES = 10_000
MAX_SECTIONS_PER_FILE = 2000
MAX_FILE_NAME_CHARS = 500
MAX_FOLDER_DEPTH = 20
MAX_TITLE_CHARS = 200
MAX_TRAIL_CHARS = 500
MAX_PATHS = 32
MAX_PATH_CHARS = 500


class Section(NamedTuple):
    file: str  # from the root of the repository
    line: int  # from 1
    title: str  # its heading, or a blank before the first
    disclosure: str
    content: str
    paths: tuple[str, ...] = ()
