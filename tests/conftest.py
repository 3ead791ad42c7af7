import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_file():
    """Find a published data file under UNCOUPLED_TEST_DATA, or skip the test."""

    def find(name):
        folder = os.environ.get("UNCOUPLED_TEST_DATA")
        if not folder or not (Path(folder) / name).exists():
            pytest.skip(f"{name} is not in the folder that UNCOUPLED_TEST_DATA names")
        return Path(folder).resolve() / name

    return find
