"""The home's folders, with the owners and modes that keep other users out."""

import os
import pwd
import secrets
import stat
from pathlib import Path

from loreproject.stack.errors import StartError
from loreproject.stack.home import Home, is_root


def prepare_home(home: Home) -> None:
    try:
        home.root.parent.mkdir(parents=True, exist_ok=True)
        home.root.mkdir(mode=0o700, exist_ok=True)
        home.logs.mkdir(mode=0o700, exist_ok=True)
        home.cache.mkdir(parents=True, exist_ok=True)
        if not home.secret_key():
            write_private(home.secret_key_file, secrets.token_urlsafe(50))
    except OSError as error:
        raise StartError(
            f"Cannot use {error.filename}: {error.strerror}. Set LORE_HOME and LORE_CACHE to folders of your own."
        ) from error


def write_private(file: Path, text: str) -> None:
    file.touch(mode=0o600)
    file.write_text(text)


def server_account(home: Home) -> pwd.struct_passwd | None:
    """Who runs the embedded servers, if not the present user: PostgreSQL refuses to run as root."""
    if not is_root():
        return None
    owner = home.database.stat().st_uid if home.database.exists() else 0
    account = pwd.getpwuid(owner) if owner else pwd.getpwnam("nobody")
    for variable, folder in (("LORE_HOME", home.root), ("LORE_CACHE", home.cache)):
        if closed := [parent for parent in folder.parents if not _can_enter(account, parent)]:
            raise StartError(
                f"PostgreSQL does not run as root, and the user {account.pw_name} cannot enter {closed[-1]}. "
                f"Set {variable} to a folder outside it, or run: chmod o+x {' '.join(map(str, closed))}"
            )
        if not _can_enter(account, folder):
            folder.chmod(folder.stat().st_mode | stat.S_IXOTH)
    return account


def make_private(folder: Path, account: pwd.struct_passwd | None) -> None:
    """Make a folder that only the servers' account can enter. That is all that guards the sockets in it."""
    folder.mkdir(mode=0o700, exist_ok=True)
    owner = folder.lstat().st_uid
    if owner not in (os.geteuid(), account and account.pw_uid):
        raise StartError(f"{folder} belongs to another user. Start the server as that user, or set another LORE_HOME.")
    folder.chmod(0o700)
    if account:
        os.chown(folder, account.pw_uid, account.pw_gid)


def _can_enter(account: pwd.struct_passwd, folder: Path) -> bool:
    status = folder.stat()
    return status.st_uid == account.pw_uid or bool(status.st_mode & stat.S_IXOTH)
