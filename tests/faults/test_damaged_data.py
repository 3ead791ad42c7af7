import pytest
from faults.tiny import RAW, TABLE, Tiny
from project import rules_run

pytestmark = pytest.mark.slow


def test_a_damaged_file_is_set_aside_and_fetched_again(tmp_path, reference):
    project = Tiny(tmp_path, after=reference)
    damaged = RAW[: len(RAW) // 2]
    (project / "data/raw/toy.csv").write_bytes(damaged)

    output = project.run("data/status/toy.json", TABLE)

    assert (project / "data/raw/toy.csv").read_bytes() == RAW
    [aside] = (project / "data/raw").glob("toy.csv.damaged-*")
    assert aside.read_bytes() == damaged
    assert aside.name in output
    assert rules_run(output)["download"] == 1
    assert project.tables() == reference.tables()
