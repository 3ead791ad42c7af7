"""The files that a result is made from, and a digest of what they mean.

A file's date proves nothing, so files go by their content. Python goes by its syntax tree, so that
an edit to comments, docstrings or layout changes no digest.
"""

import ast
import compileall
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import find_spec
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import Any, NamedTuple

from pydantic import BaseModel

from uncoupled.experiments.common import WorkflowProblem, digest, sha256
from uncoupled.locations import PACKAGE, workflow_root

# The folders of this package whose code cannot change a score.
NO_PART_IN_FITS = ("cli", "present", "report")
# The libraries that count by their version, each with the name of its distribution.
KNOWN_BY_VERSION = {
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}
NOT_FOLLOWED = {"uncoupled", "__main__", *KNOWN_BY_VERSION, *sys.stdlib_module_names}
INSTALL_FOLDERS = {"site-packages", "dist-packages"}
CODE_SUFFIXES = (".py", *EXTENSION_SUFFIXES)
IMPORT_FUNCTIONS = ("import_module", "__import__")


class FileState(NamedTuple):
    """A file at one moment of a job."""

    content_hash: str
    change_time: int


class Source(NamedTuple):
    """A file, as it was when the run was planned."""

    path: Path
    name: str
    """Its place in its package, which stays the same when the project is moved."""
    content_hash: str
    meaning_hash: str
    """The same for two versions that differ only in comments, docstrings or layout."""

    def checked_state(self) -> FileState:
        """The file's state now. It is an error if the file no longer means what was planned."""
        if not self.path.is_file():
            raise self.changed_error()
        change_time = self.path.stat().st_ctime_ns
        content = self.path.read_bytes()
        content_hash = sha256(content)
        is_edited = content_hash != self.content_hash
        if is_edited and _meaning_hash(self.path, content) != self.meaning_hash:
            raise self.changed_error()
        return FileState(content_hash, change_time)

    def changed_error(self) -> WorkflowProblem:
        """The error that ends a job whose file has changed."""
        return WorkflowProblem(f"{self.path} was changed during the run. Run the command again.")


@dataclass(frozen=True)
class Sources:
    """What a job depends on, besides its settings and its input files."""

    files: frozenset[Source] = field(default=frozenset(), repr=False)
    installed: frozenset[str] = field(default=frozenset(), repr=False)
    """The version, or a digest, of each installed package."""

    def __or__(self, other: "Sources") -> "Sources":
        return Sources(self.files | other.files, self.installed | other.installed)

    @property
    def digest(self) -> str:
        """A hash of what the files mean, and of the installed packages."""
        meanings = sorted((file.name, file.meaning_hash) for file in self.files)
        return digest(meanings, sorted(self.installed))

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Fail unless the files are the planned ones throughout the block.

        A result of edited code must not be stored under the digest of the planned code.
        """
        states_before = {file: file.checked_state() for file in self.files}
        yield
        for file, before in states_before.items():
            after = file.checked_state()
            # An edit may have been imported, and then undone.
            is_same_content = after.content_hash == before.content_hash
            if is_same_content and after.change_time != before.change_time:
                raise file.changed_error()

    def compile_by_content(self) -> None:
        """Have Python check these files' bytecode against their content, from now on.

        By default it goes by size and date, and could run old code after a `cp -p`.
        """
        mode = PycInvalidationMode.CHECKED_HASH
        for file in self.files:
            compileall.compile_file(file.path, force=True, quiet=2, invalidation_mode=mode)


def data_files(paths: Iterable[str]) -> Sources:
    """A dataset's files. They are named by their position, so that they can be moved."""
    files = [_read(Path(path), name=str(number)) for number, path in enumerate(paths)]
    return Sources(frozenset(files))


@cache
def our_code(without: tuple[str, ...] = ()) -> Sources:
    """Our package `without` some of its folders, the workflow's scripts, and the libraries."""
    skipped_folders = {"_workflow", *without}
    files = []
    for path in [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.j2")]:
        inner_path = path.relative_to(PACKAGE)
        if skipped_folders.isdisjoint(inner_path.parts):
            files.append(_read_once(path, inner_path.as_posix()))
    for path in workflow_root().glob("workflow/scripts/*.py"):
        files.append(_read_once(path, f"scripts/{path.name}"))
    versions = [f"{name} {metadata.version(name)}" for name in KNOWN_BY_VERSION.values()]
    return Sources(frozenset(files), frozenset(versions))


def imported_by(settings: Any, search_dirs: tuple[str, ...]) -> Sources:
    """The code that each `import` key of the settings names, with all that it imports in turn.

    A package counts as a whole. The imports of an installed one are not followed.
    """
    found = Sources()
    waiting = [(name, search_dirs) for name in _named_in(settings)]
    seen = set()
    while waiting:
        name, folders = waiting.pop()
        if name in NOT_FOLLOWED or (name, folders) in seen:
            continue
        seen.add((name, folders))
        for module in _top_level_modules(name, folders):
            found |= module.sources
            # A module may put its own folder on the path, to import those beside it.
            for imported, importers_folder in module.imports:
                waiting.append((imported, (*search_dirs, importers_folder)))
    return found


class _Module(NamedTuple):
    """A top-level module or package."""

    sources: Sources
    imports: set[tuple[str, str]]
    """Each top-level name that it imports, and the folder of the file that does so."""


@cache
def _top_level_modules(name: str, folders: tuple[str, ...]) -> list[_Module]:
    """Every module of this name on the path or in the folders, since code can reorder the path.

    If there is none, the manifest step says so, with the config key.
    """
    specs = [find_spec(name)]
    specs += [PathFinder.find_spec(name, [str(Path(folder).absolute())]) for folder in folders]
    modules = []
    for spec in filter(None, specs):
        if spec.submodule_search_locations:
            package_folders = tuple(Path(folder) for folder in spec.submodule_search_locations)
            modules.append(_module_at(package_folders))
        elif spec.origin and spec.has_location:
            modules.append(_module_at((Path(spec.origin),)))
    return modules


@cache
def _module_at(roots: tuple[Path, ...]) -> _Module:
    """Read a module from its file, or a package from its folders."""
    files = set()
    installed = set()
    imports = set()
    for root in roots:
        paths = [root] if root.is_file() else _code_under(root)
        if INSTALL_FOLDERS.intersection(root.parts):
            # Its compiled parts can be huge, and they change only with its version.
            hashes = [sha256(path.read_bytes()) for path in paths if path.suffix == ".py"]
            installed.add(digest(sorted(hashes)))
            continue
        for path in paths:
            files.add(_read(path, name=path.relative_to(root.parent).as_posix()))
            imports |= {(name, str(path.parent)) for name in _imported_names(path)}
    return _Module(Sources(frozenset(files), frozenset(installed)), imports)


def _code_under(folder: Path) -> list[Path]:
    """The modules under a folder, without the hidden copies of an editor or a notebook."""
    paths = []
    for parent, children, names in os.walk(folder, followlinks=True):
        children[:] = [name for name in children if not name.startswith(".")]
        paths += [Path(parent, name) for name in names if name.endswith(CODE_SUFFIXES)]
    return [path for path in paths if path.is_file() and not path.name.startswith(".")]


def _read(path: Path, name: str) -> Source:
    content = path.read_bytes()
    return Source(path.absolute(), name, sha256(content), _meaning_hash(path, content))


_read_once = cache(_read)  # The fits and the report share most of our files.


def _meaning_hash(path: Path, content: bytes) -> str:
    """The hash of Python's syntax tree without its docstrings, or of any other file's content."""
    tree = _parsed(path, content)
    if tree is None:
        return sha256(content)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _does_nothing(statement)]
    return sha256(ast.dump(tree).encode())


def _does_nothing(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or isinstance(statement, ast.Pass)


def _parsed(path: Path, content: bytes) -> ast.Module | None:
    """The syntax tree of valid Python. A mistake is reported by the step that imports the file."""
    if path.suffix != ".py":
        return None
    try:
        return ast.parse(content, path)
    except (SyntaxError, ValueError):
        return None


def _imported_names(path: Path) -> set[str]:
    """The top-level modules that a file imports, by a statement or as in `import_module("x")`."""
    tree = _parsed(path, path.read_bytes())
    if tree is None:
        return set()
    names: list[str] = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=str(name), level=0):
                names.append(name)
            case ast.Call(func=function) if ast.unparse(function).endswith(IMPORT_FUNCTIONS):
                constants = [part for part in ast.walk(node) if isinstance(part, ast.Constant)]
                names += [part.value for part in constants if isinstance(part.value, str)]
    return {_top_level_name(name) for name in names} - {""}


def _named_in(value: Any) -> Iterator[str]:
    """The top-level module of each `import` key in some settings, however deep it lies."""
    if isinstance(value, BaseModel):
        yield from _named_in(value.model_dump())
    elif isinstance(value, dict):
        if isinstance(value.get("import"), str):
            yield _top_level_name(value["import"])
        yield from _named_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _named_in(item)


def _top_level_name(import_path: str) -> str:
    return re.split("[.:]", import_path)[0]
