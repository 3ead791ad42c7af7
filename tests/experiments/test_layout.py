"""The parts of `experiments` import each other in one direction only."""

import re
from graphlib import TopologicalSorter

from project import ROOT


def test_no_part_of_experiments_imports_one_that_imports_it():
    top = ROOT / "src/uncoupled/experiments"
    imports = {}
    for file in top.rglob("*.py"):
        part = file.relative_to(top).parts[0].removesuffix(".py")
        text = file.read_text(encoding="utf-8")
        found = re.findall(r"from uncoupled\.experiments(?:\.| import )(\w+)", text)
        imports.setdefault(part, set()).update(set(found) - {part})
    order = list(TopologicalSorter(imports).static_order())
    assert (
        order.index("settings")
        < order.index("protocol")
        < order.index("present")
        < order.index("report")
    )
