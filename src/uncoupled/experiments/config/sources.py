"""The source files behind a step or a method, and digests of content: a file's date proves nothing."""

import ast
import hashlib
import json
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import uncoupled
from uncoupled.experiments.common import split_import

PACKAGE_PARENT = Path(uncoupled.__file__).parents[1]
KNOWN_OTHERWISE = ("numpy", "scipy", "sklearn", "uncoupled")  # The first three by their versions.
NAMING = {ast.Import, ast.ImportFrom, ast.Attribute}
IMPORT_PATH = re.compile(r"\w+(\.\w+)*[.:]\w+$")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


@cache
def file_digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def package_digest() -> str:
    files = (file for pattern in ("*.py", "*.j2") for file in (PACKAGE_PARENT / "uncoupled").rglob(pattern))
    return digest(sorted(map(file_digest, files)))


def imports_in(value: object) -> list[str]:
    """Every import path in a part of the config."""
    if isinstance(value, dict):
        own = [path] if isinstance(path := value.get("import"), str) and IMPORT_PATH.match(path) else []
        return own + imports_in(list(value.values()))
    return [path for item in value for path in imports_in(item)] if isinstance(value, list) else []


@cache
def sources(import_path: str, search_dirs: tuple[str, ...] = (), without: str = "") -> frozenset[Path]:
    """The files that define `module.name`, and all that they import, bar other installed packages.

    If it is itself installed, they are all the files of its package.
    """
    folders = (*(folder for folder in sys.path if folder and not _is_installed(Path(folder))), *search_dirs)
    found: set[Path] = set()
    waiting = list(_modules_for(*split_import(import_path)))
    while waiting:
        module = waiting.pop()
        file = _find(module, folders)
        if file and file not in found and module != without:
            found.add(file)
            waiting += _imports(file, module)
    return frozenset(found or _installed_files(re.split(r"[.:]", import_path)[0]))


def _installed_files(package: str) -> list[Path]:
    spec = None if package in KNOWN_OTHERWISE or package in sys.stdlib_module_names else find_spec(package)
    if spec and spec.submodule_search_locations:
        return [file for folder in spec.submodule_search_locations for file in Path(folder).rglob("*.py")]
    return [Path(spec.origin)] if spec and spec.origin else []


def _is_installed(folder: Path) -> bool:
    return folder.name.endswith("-packages") or folder.is_relative_to(sysconfig.get_path("stdlib"))


def _modules_for(module: str, name: str) -> tuple[str, ...]:
    if module == "uncoupled" and name in uncoupled._HOMES:
        return (f"uncoupled.{uncoupled._HOMES[name]}",)
    return module, f"{module}.{name}"


@cache
def _find(module: str, folders: tuple[str, ...]) -> Path | None:
    if module == "uncoupled":  # It names every estimator, and loads none.
        return None
    parts = module.split(".")
    for folder in (PACKAGE_PARENT,) if parts[0] == "uncoupled" else folders:
        for file in (Path(folder, *parts).with_suffix(".py"), Path(folder, *parts, "__init__.py")):
            if file.is_file():
                return file
    return None


@cache
def _imports(file: Path, module: str) -> tuple[str, ...]:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:  # Importing it will say so, with the config key.
        return ()
    package = module.split(".") if file.name == "__init__.py" else module.split(".")[:-1]
    return tuple(
        name for node in ast.walk(tree) if type(node) in NAMING for name in _imported_by(node, package)
    )


def _imported_by(node: ast.AST, package: list[str]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "uncoupled":
        yield from _modules_for("uncoupled", node.attr)
    elif isinstance(node, ast.ImportFrom):
        parent = package[: len(package) - node.level + 1] if node.level else []
        module = ".".join([*parent, *filter(None, [node.module])])
        for alias in node.names if module else ():
            yield from _modules_for(module, alias.name)
