"""What must be said under every result of a run that is not whole, or not the real thing."""

from uncoupled.experiments.common import Config


def missing_note(manifest: Config) -> str:
    missing = manifest["missing"]
    if not missing:
        return ""
    files = ", ".join(status["file"] for status in missing.values())
    return (
        f"Missing datasets: {', '.join(missing)}. To add them, run again with a network, or put {files} "
        "in data/raw, or set UNCOUPLED_MIRROR to a folder or URL that has them."
    )


def run_notes(manifest: Config) -> list[str]:
    return [note for note in (manifest["settings"]["banner"], missing_note(manifest)) if note]
