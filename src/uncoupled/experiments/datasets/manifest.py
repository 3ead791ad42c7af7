"""The manifest step: a run's settings, and which datasets it has. Every table and figure is made from it."""

from uncoupled.experiments.common import Config, WorkflowProblem


def manifest(found: list[Config], *, settings: Config, digest: str, require_all_data: bool) -> Config:
    statuses = dict(zip(settings["datasets"], found, strict=True))
    present = {name: status for name, status in statuses.items() if "missing" not in status}
    missing = {name: status for name, status in statuses.items() if "missing" in status}
    if missing and (require_all_data or not present):
        reasons = [f"{name}: {status['missing']}" for name, status in missing.items()]
        why = "require_all_data is set" if require_all_data else "No dataset is available"
        raise WorkflowProblem("\n".join([f"{why}. {missing_note(missing)}", *reasons]))
    return {"digest": digest, "settings": settings, "present": present, "missing": missing}


def missing_note(statuses: dict[str, Config]) -> str:
    files = {name: status["file"] for name, status in statuses.items() if "missing" in status}
    if not files:
        return ""
    return (
        f"Missing datasets: {', '.join(files)}. To add them, run again with a network, or put "
        f"{', '.join(files.values())} in data/raw, or set UNCOUPLED_MIRROR to a folder or URL that has them."
    )
