import pytest

from hinkit.ingest.load import load_network


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Writes `files` and loads `source` among them, with no workspace: (network, report)."""
    monkeypatch.chdir(tmp_path)

    def load_files(source, files=(), frames=None, folder=None, **flat):
        for name, content in dict(files).items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        network, _, report = load_network(source, folder, frames or {}, flat)
        return network, report

    return load_files
