"""Configure Sphinx to build the repository's Markdown pages into a site.

    ./run sphinx-build -W -c docs . site

The source folder is the whole repository, so that a relative link means the same in the site as it
does between the files. The pages hold no Sphinx syntax: the hooks below append it at build time.
"""

import argparse
import re
import shutil
from pathlib import Path

from docutils import nodes
from pygments.lexers.special import TextLexer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.errors import ConfigError

import uncoupled
from uncoupled.cli.options import build_parser

ROOT = Path(__file__).resolve().parents[1]

project = "uncoupled"
release = uncoupled.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

root_doc = "docs/index"
include_patterns = [
    "CHANGELOG.md",
    "README.md",
    "config/README.md",
    "data/README.md",
    "docs/*.md",
    "results/published/README.md",
    "results/published/tables/*.md",
]
exclude_patterns = [".*"]  # Sphinx would otherwise walk through .venv and .git.

myst_heading_anchors = 4  # Headings get the anchors that GitHub gives them.
smartquotes = False  # They would turn the two hyphens of a flag into a dash.
highlight_language = "text"

default_role = "py:obj"  # In a docstring, `Name` links to that name's entry if it has one.
autodoc_typehints = "none"  # The docstrings give the types in words.
autodoc_member_order = "bysource"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"uncoupled {release}"
html_show_copyright = False
html_copy_source = False
html_use_index = False
html_domain_indices = False


def fenced(language: str, *lines: str) -> str:
    """A Markdown code block. With a name in braces as its language, it is a Sphinx directive."""
    return "\n".join([f"```{language}", *lines, "```"])


def api_reference() -> str:
    """An entry for each name in `uncoupled.__all__`, without the methods of scikit-learn."""
    return fenced(
        "{eval-rst}",
        ".. automodule:: uncoupled",
        "   :members:",
        "   :inherited-members: BaseEstimator, RegressorMixin, _MetadataRequester",
        "   :exclude-members: set_fit_request, set_predict_request, set_score_request",
    )


def command_reference() -> str:
    """A section with the `--help` of the command, and one with that of each subcommand."""
    parser = build_parser()
    # argparse has no public way to list a parser's subcommands.
    [subcommands] = [
        action for action in parser._actions if isinstance(action, argparse._SubParsersAction)
    ]
    sections = []
    for command in [parser, *subcommands.choices.values()]:
        formatter = command.formatter_class
        # Without this, the lines would be as wide as the terminal in which the site was built.
        command.formatter_class = lambda prog, formatter=formatter: formatter(prog, width=80)
        sections += [f"## {command.prog}", fenced("text", command.format_help())]
    return "\n\n".join(sections)


def sidebar() -> str:
    """A group for each section of the index page, with the page that starts each of its bullets."""
    index = (ROOT / "docs/index.md").read_text(encoding="utf-8")
    _, *sections = index.split("\n## ")
    groups = []
    for section in sections:
        heading, _, body = section.partition("\n")
        links = re.findall(r"^- \[(.+?)\]\((.+?)\.md\)", body, re.MULTILINE)
        entries = [f"{title} <{page}>" for title, page in links]
        groups.append(fenced("{toctree}", ":hidden:", f":caption: {heading}", *entries))
    return "\n\n".join(groups)


def published_tables() -> str:
    """Put every published table under the page of results, in the sidebar."""
    return fenced("{toctree}", ":hidden:", ":glob:", "tables/*")


GENERATED_ENDINGS = {
    "docs/api": api_reference,
    "docs/commands": command_reference,
    "docs/index": sidebar,
    "results/published/README": published_tables,
}


def append_generated_ending(app: Sphinx, page: str, source: list[str]) -> None:
    """Append a page's generated part, if it has one. `source` is a list of just its text."""
    if page in GENERATED_ENDINGS:
        source[0] += f"\n\n{GENERATED_ENDINGS[page]()}\n"
        app.env.note_reread()  # The generated part can change while the file does not.


def link_to_folders(app: Sphinx, doctree: nodes.document) -> None:
    """Copy the files of each linked folder into the site, and point the link at the copy.

    MyST resolves links to pages and to other files, but not to folders.
    """
    page_folder = (ROOT / app.env.docname).parent
    for link in list(doctree.findall(addnodes.pending_xref)):
        target = link["reftarget"]
        folder = (page_folder / target).resolve()
        if link["reftype"] != "myst" or not folder.is_dir():
            continue
        copy = app.outdir / folder.relative_to(ROOT)
        copy.mkdir(parents=True, exist_ok=True)
        for file in filter(Path.is_file, folder.iterdir()):
            shutil.copy(file, copy)
        link.replace_self(nodes.reference("", "", *link.children, refuri=target))


def write_front_page(app: Sphinx) -> None:
    """Send a browser from the top of the site to the index page, which is in docs/."""
    redirect = f'<!doctype html><meta http-equiv="refresh" content="0; url={root_doc}.html">\n'
    (app.outdir / "index.html").write_text(redirect, encoding="utf-8")


def setup(app: Sphinx) -> None:
    """Register the hooks. Sphinx calls this function."""
    if app.srcdir != ROOT:
        raise ConfigError("The source folder must be the repository: sphinx-build -c docs . site")
    app.add_lexer("csv", TextLexer)
    app.connect("builder-inited", write_front_page)
    app.connect("source-read", append_generated_ending)
    app.connect("doctree-read", link_to_folders)
