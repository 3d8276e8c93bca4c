import pytest


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """The package is used from a folder outside the checkout."""
    monkeypatch.chdir(tmp_path)
