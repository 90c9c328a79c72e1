"""Where one server keeps its files, and where it finds the servers that it depends on."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import platformdirs

APP_NAME = "lore-server"
DATABASE_USER = "lore"
# A socket's path ends at 104 bytes on macOS, and PostgreSQL adds a name of 14.
MAX_SOCKET_FOLDER_BYTES = 85
# Writing stops this early because PostgreSQL, once it cannot add a 16 MB file to its log, stops answering reads too.
MIN_FREE_BYTES = 64 * 1024**2


def is_root() -> bool:
    return os.geteuid() == 0


def _folder(variable: str, for_root: str, for_user: Path) -> Path:
    # Under root, PostgreSQL runs as another user, who cannot enter /root.
    default = Path(for_root, APP_NAME) if is_root() else for_user
    return Path(os.environ.get(variable) or default).expanduser().resolve()


def _text_in(file: Path) -> str:
    try:
        return file.read_text().strip()
    except OSError:
        return ""


@dataclass(frozen=True)
class Home:
    root: Path
    cache: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(
            root=_folder("LORE_HOME", "/var/lib", platformdirs.user_data_path(APP_NAME)),
            cache=_folder("LORE_CACHE", "/var/cache", platformdirs.user_cache_path(APP_NAME)),
        )

    @property
    def database(self) -> Path:
        return self.root / "postgres"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def backup_failure_file(self) -> Path:
        """Holds the cause, from a backup that fails until one succeeds."""
        return self.root / "backup-failure"

    @property
    def index_size_file(self) -> Path:
        """How many kB the index took lately, for what must be sized before the database is up."""
        return self.root / "index-size"

    @property
    def reserve_file(self) -> Path:
        return self.root / "reserve"

    @property
    def token_file(self) -> Path:
        return self.root / "token"

    @property
    def secret_key_file(self) -> Path:
        return self.root / "secret-key"

    @property
    def invitation_file(self) -> Path:
        """Holds the key of the first account's link, while there is no account."""
        return self.root / "invitation"

    @property
    def backup_mark_file(self) -> Path:
        """Only in a team's homes, which all get the same mark."""
        return self.root / "backup-mark"

    @property
    def is_in_team(self) -> bool:
        """Whether `lore web` or `lore worker` has run here."""
        return self.backup_mark_file.exists()

    @property
    def is_full(self) -> bool:
        """Whether the embedded database is out of space. Every prompt asks, and it takes microseconds."""
        try:
            disk = os.statvfs(self.root)
        except OSError:
            return False
        # A file system that does not know its size reports no blocks at all.
        is_low = disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES
        return is_low and not os.environ.get("DATABASE_URL")

    def secret_key(self) -> str:
        return _text_in(self.secret_key_file)

    def backup_mark(self) -> str:
        """Tells this server's backups from others in a synced folder, whose home may have the same path."""
        own = hashlib.sha256(f"backup {self.root} {self.secret_key()}".encode()).hexdigest()[:8]
        return _text_in(self.backup_mark_file) or own

    @property
    def sockets(self) -> Path:
        inside = self.root / "run"
        is_plain = str(inside).isprintable() and "," not in str(inside)  # libpq splits hosts at commas
        if len(bytes(inside)) <= MAX_SOCKET_FOLDER_BYTES and is_plain:
            return inside
        return Path("/tmp", f"lore-{hashlib.sha256(bytes(self.root)).hexdigest()[:16]}")

    @property
    def redis_socket(self) -> Path:
        return self.sockets / "redis.sock"

    @property
    def database_url(self) -> str:
        embedded = f"postgresql://{DATABASE_USER}@/postgres?host={quote(str(self.sockets))}&port=5432"
        return os.environ.get("DATABASE_URL") or embedded

    @property
    def redis_url(self) -> str:
        return os.environ.get("REDIS_URL") or f"unix://{quote(str(self.redis_socket))}"
