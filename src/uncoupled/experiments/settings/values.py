"""The types of the config's values, and their conversion from text.

Snakemake's `--config` hands every value over as text, so each type accepts text too.
"""

import inspect
import json
import pkgutil
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

T = TypeVar("T")

MAX_SEEDS = 100_000
NAME_PATTERN = r"[^\W_]([^\x00-\x1f\x7f]{0,58}[^\s\x00-\x1f\x7f])?"
NUMBER_PATTERN = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?"
KEYWORDS = {"true": True, "false": False, "null": None}


def check_known(names: Iterable[str], known: Collection[str], key: str = "") -> None:
    """Raise a ValueError, which starts with the config `key`, for a name that is not known."""
    for name in names:
        if name in known:
            continue
        similar = get_close_matches(name, known, n=1)
        if similar:
            hint = f"Did you mean {similar[0]!r}?"
        else:
            hint = f"Known: {', '.join(known) or 'none'}."
        prefix = f"{key}: " if key else ""
        raise ValueError(f"{prefix}{name!r} is unknown. {hint}")


class Section(BaseModel):
    """A mapping in the config. It refuses a key that it does not know."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True, allow_inf_nan=False, serialize_by_alias=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        check_known(given, [field.alias or name for name, field in cls.model_fields.items()])
        return {key: None if value == "null" else value for key, value in given.items()}


def matching(pattern: str, description: str) -> AfterValidator:
    """A validator that refuses text unless all of it matches the pattern."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{text!r} is not {description}.")
        return text

    return AfterValidator(check)


def from_text(value: Any) -> Any:
    """Convert text that reads as a number, true, false or null, however deep it lies."""
    if isinstance(value, dict):
        return {key: from_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [from_text(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(NUMBER_PATTERN, value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return KEYWORDS.get(value.lower(), value)


def _as_list(value: Any) -> Any:
    """Let a single value, or text with commas, stand for a list."""
    if value is None or value == "":
        return []
    if isinstance(value, str | int | float):
        return [part.strip() for part in str(value).split(",")]
    return value


def _check_distinct(values: list[T]) -> list[T]:
    if len({repr(value) for value in values}) < len(values):
        raise ValueError("a value is listed twice.")
    return values


def _as_seeds(value: Any) -> Any:
    """Let a number n stand for the seeds 0 to n − 1."""
    count = from_text(value)
    if type(count) is int:
        # One seed too many is enough to be refused, and a huge count then takes no memory.
        return list(range(min(count, MAX_SEEDS + 1)))
    return _as_list(value)


Many = Annotated[list[T], BeforeValidator(_as_list), AfterValidator(_check_distinct)]
Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]],
    Field(min_length=1, max_length=MAX_SEEDS),
    BeforeValidator(_as_seeds),
    AfterValidator(_check_distinct),
]
Params = Annotated[dict[str, Any], BeforeValidator(from_text)]
Share = Annotated[float, Field(gt=0, lt=1)]
Name = Annotated[
    str,
    matching(
        NAME_PATTERN, "a name of at most 60 printable characters that starts with a letter or digit"
    ),
]
Identifier = Annotated[
    str,
    matching(
        r"[A-Za-z][A-Za-z0-9_]{0,59}",
        "a name of at most 60 ASCII letters, digits and underscores that starts with a letter",
    ),
]
ImportPath = Annotated[
    str, matching(r"\w+(\.\w+)*[.:]\w+", "an import path such as package.module.Class")
]
Url = Annotated[str, matching(r"https?://.+", "an http or https address")]
Checksum = Annotated[str, matching(r"[0-9a-f]{64}", "64 hexadecimal digits in lower case")]
FileName = Annotated[str, matching(r"\w[\w.-]*", "a file's name with no folder")]


def resolve(path: str) -> Any:
    """Import what `package.module.Name` or `package.module:Name` names."""
    with_colon = re.sub(r"\.(?=\w+$)", ":", path)
    return pkgutil.resolve_name(with_colon)


def last_name(path: str) -> str:
    """The name of the class or function at the end of an import path."""
    return re.split("[.:]", path)[-1]


def is_built_in(path: str) -> bool:
    """Whether an import path names code of this package."""
    return path.startswith("uncoupled.")


class Declared(Section):
    """A class or function that the config names, as `{import: ..., params: ...}`.

    A mapping among the `params` that has an `import` key is a declaration too.
    """

    path: ImportPath = Field(alias="import")
    params: Params = {}

    def __call__(self, *arguments: Any, random_state: int | None = None) -> Any:
        """Build the class, or call the function.

        It gets the `random_state`, as do the estimators in its `params`, unless the config sets it.
        """
        keywords = {}
        if random_state is not None and self.takes("random_state"):
            keywords["random_state"] = random_state
        keywords |= _build_nested(self.params, random_state)
        return resolve(self.path)(*arguments, **keywords)

    def __str__(self) -> str:
        params = ", ".join(f"{key}={shown(value)}" for key, value in self.params.items())
        return f"{last_name(self.path)}({params})"

    def takes(self, parameter: str) -> bool:
        """Whether the class or function has a parameter of this name."""
        return parameter in inspect.signature(resolve(self.path)).parameters

    def varied(self, changes: dict[str, Any]) -> Self:
        """A copy with these parameters changed. Those that it does not take are ignored.

        A name such as `regressor.params.alpha` reaches into a nested declaration.
        """
        params = dict(self.params)
        for path, value in changes.items():
            name, _, inner_path = path.partition(".params.")
            if inner_path:
                nested = _as_declared(params.get(name))
                if nested:
                    nested = nested.varied({inner_path: value})
                    params[name] = nested.model_dump(exclude_defaults=True)
            elif name in params or self.takes(name):
                params[name] = value
        return self.model_copy(update={"params": params})


def _as_declared(value: Any) -> Declared | None:
    if isinstance(value, dict) and "import" in value:
        return Declared(**value)
    return None


def _build_nested(value: Any, random_state: int | None) -> Any:
    """Replace each declaration inside a value by the object that it declares."""
    declared = _as_declared(value)
    if declared:
        return declared(random_state=random_state)
    if isinstance(value, dict):
        return {key: _build_nested(item, random_state) for key, item in value.items()}
    if isinstance(value, list):
        return [_build_nested(item, random_state) for item in value]
    return value


def shown(value: Any) -> str:
    """A value as it stands in the name of a setting, such as the 0.1 of `flip=0.1`."""
    value = _as_declared(value) or value
    if isinstance(value, str | Declared):
        return str(value)
    return json.dumps(value, default=dict)
