# Snakemake notices changed `params` only while `.snakemake/` has its record of the old ones. So the
# manifest, a download and a split each store their digest, and are judged by that. Each has a marker
# among its inputs, whose date tells Snakemake the outcome.

import os
import time
from pathlib import Path

import numpy as np

from uncoupled.experiments.common import read_json
from uncoupled.experiments.datasets.download import can_obtain, is_intact
from uncoupled.experiments.plan import slugs


def marker(output, *, is_stale):
    """An input that is newer than `output` if that is stale, and older if it is not."""
    (name,) = slugs([output])
    path = Path(".snakemake/markers", name[-200:])  # A disk limits the length of a name.
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_stale:
        # The text is new too, since Snakemake ignores a new date on a file that is the same.
        path.write_text(str(time.time_ns()))
    else:
        path.touch()
        os.utime(path, (1, 1))
    return str(path)


def manifest_marker(wildcards):
    stored_digest = read_json(MANIFEST).get("digest")
    return marker(MANIFEST, is_stale=stored_digest != PLAN.run_digest())


def download_marker(wildcards):
    """A download is also stale if its files have changed, or if those that it lacks may come now."""
    output = DOWNLOAD.format(**wildcards)
    record = read_json(output)
    if record.get("digest") != PLAN.data_digest(wildcards.dataset) or not is_intact(record):
        return marker(output, is_stale=True)
    status = read_json(STATUS.format(**wildcards))
    is_missing = "missing" in status if status else bool(record.get("failures"))
    is_worth_trying = SETTINGS.require_all_data or can_obtain(PLAN.dataset(wildcards.dataset))
    return marker(output, is_stale=is_missing and is_worth_trying)


def split_marker(wildcards):
    output = SPLITS.format(**wildcards)
    stored_digest = np.load(output).get("digest") if Path(output).exists() else None
    planned_digest = PLAN.split_digest(wildcards.design, wildcards.dataset)
    return marker(output, is_stale=str(stored_digest) != planned_digest)
