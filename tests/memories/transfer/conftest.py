import pytest


@pytest.fixture
def vault(db, tmp_path):
    def vault(files):
        for name, text in files.items():
            path = tmp_path / "vault" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "vault"

    return vault
