import pytest
from faults.tiny import undisturbed


@pytest.fixture
def reference(tmp_path_factory):
    return undisturbed(tmp_path_factory)


@pytest.fixture
def earlier(tmp_path_factory, reference):
    """A finished run with fewer seeds, whose tables a later run has to replace."""
    project = undisturbed(tmp_path_factory, seeds=2)
    assert project.tables() != reference.tables()
    return project
