"""The publish step: a complete run's tables, figures and provenance, as a folder to commit."""

import json
import re
import shutil
from pathlib import Path

from uncoupled.atomic import write_text
from uncoupled.experiments.catalog import FIGURES, TABLES
from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.report.contents import contents
from uncoupled.experiments.report.provenance import commit
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.markup import markdown_text, to_markdown

MAX_BYTES = 3_000_000
README_TABLES = re.compile(r"(<!-- published: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def run(*, manifest: Path, origin: Path, readme: list[Path]) -> None:
    results = Results(manifest)
    published, staging, old = (results.folder / name for name in ("published", ".publishing", ".unpublished"))
    for leftover in (staging, old):
        shutil.rmtree(leftover, ignore_errors=True)
    names = [f"tables/{name}.{suffix}" for name in TABLES for suffix in ("csv", "md", "tex")]
    for name in [*names, *(f"figures/{name}.png" for name in FIGURES)]:
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(results.folder / name, staging / name)
    # The results are up to date with the sources, which may have been committed since the run.
    facts = json.loads(origin.read_bytes()) | {"commit": commit()}
    write_text(staging / "provenance.json", json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    parts = contents(results, list(TABLES), list(FIGURES))
    write_text(staging / "README.md", index_page(parts, facts))
    if (size := sum(file.stat().st_size for file in staging.rglob("*"))) > MAX_BYTES:
        raise WorkflowProblem(
            f"{staging} has {size:,} bytes, and the limit is {MAX_BYTES:,}. Publish fewer datasets."
        )

    if published.exists():
        published.rename(old)
    staging.rename(published)
    shutil.rmtree(old, ignore_errors=True)
    for page in readme:
        write_text(page, with_published_tables(page.read_text(encoding="utf-8"), published))


def with_published_tables(page: str, published: Path) -> str:
    """Refill each `<!-- published: NAME -->` … `<!-- end -->` with that table, less its title and caption."""

    def refill(match: re.Match[str]) -> str:
        text = (published / f"tables/{match[2]}.md").read_text(encoding="utf-8")
        return match[1] + text[text.index("\n|") :] + f"\n{match[3]}"

    return README_TABLES.sub(refill, page)


def index_page(parts: Config, facts: Config) -> str:
    blocks = [
        "# Published results",
        f"Written by `snakemake publish` from commit `{facts['commit']}`. "
        "[provenance.json](provenance.json) has the config, versions and checksums. "
        "`snakemake verify` compares a fresh run with these tables.",
        "## Verdict",
        "\n".join(f"- {markdown_text(sentence)}" for sentence in parts["findings"]),
    ]
    for section in parts["sections"]:
        blocks.append(f"## {section['title']}")
        for name, entry in section["tables"].items():
            links = f"[CSV](tables/{name}.csv), [LaTeX](tables/{name}.tex)"
            blocks += [f"### {entry.title}", f"{markdown_text(entry.caption)} {links}"]
            blocks.append(to_markdown(parts["tables"][name]).rstrip())
        for name, entry in section["figures"].items():
            numbers = f" [The numbers](tables/{name}.md), [CSV](tables/{name}.csv)" * (name in TABLES)
            blocks += [f"### {entry.title}", markdown_text(entry.caption) + numbers]
            blocks.append(f"![{entry.title}](figures/{name}.png)")
    counts = [f"{name} {n['not_converged']:,} of {n['all']:,}" for name, n in facts["fits"].items()]
    blocks += ["## Fits that did not converge", f"They stay in the means: {', '.join(counts)}."]
    return "\n\n".join(blocks) + "\n"
