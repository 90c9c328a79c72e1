import shutil

import pytest
from django.conf import settings


@pytest.fixture(autouse=True)
def no_earlier_backups():
    def clear():
        shutil.rmtree(settings.HOME.backups, ignore_errors=True)
        settings.HOME.backup_failure_file.unlink(missing_ok=True)

    clear()
    yield
    clear()


@pytest.fixture
def unusable(tmp_path):
    """A folder that not even root can make."""
    (tmp_path / "file").touch()
    return str(tmp_path / "file" / "backups")
