import pytest

from uncoupled.files.table import read_table


@pytest.fixture
def table(tmp_path):
    """Save text or bytes as a file, and read it."""

    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read
