"""The little that the hook needs of `pathlib`."""

import os

from client.hook.errors import HookError


def home_folder() -> str:
    if (home := os.path.expanduser("~")) == "~":
        raise HookError("The home folder is unknown. Set HOME.")
    return home


def upwards_from(folder: str) -> list[str]:
    """The folder, and each one above it."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def is_there(path: str) -> bool:
    """A broken link is a file that cannot be read, not a missing one. So is a file in a closed folder, which raises."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def read_bytes(file: str, at_most: int = -1) -> bytes:
    with open(file, "rb") as stream:
        return stream.read(at_most)
