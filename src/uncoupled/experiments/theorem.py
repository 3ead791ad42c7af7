"""The theorem step: one numerical experiment's measurements."""

from importlib import import_module
from pathlib import Path

import pandas as pd

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Config


def run(*, name: str, arguments: Config, out: Path) -> None:
    measured: pd.DataFrame = import_module(f"uncoupled.experiments.theorems.{name}").run(**arguments)
    write_text(out, measured.to_csv(index=False))
