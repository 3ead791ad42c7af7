"""Giving each value of the config the type that its schema asks for."""

import re
from typing import Any

from uncoupled.experiments.common import Config


def converted(value: Any, schema: Config, definitions: Config) -> Any:
    """Fill in defaults, and give each value the type that the schema asks for: `--config` hands over text."""
    schema = definitions[schema["$ref"].split("/")[-1]] if "$ref" in schema else schema
    wanted = schema.get("type", [])
    if isinstance(value, dict):
        known = schema.get("properties", {})
        others: Config = schema.get("additionalProperties") or next(
            iter(schema.get("patternProperties", {}).values()), {}
        )
        filled = {key: rule["default"] for key, rule in known.items() if "default" in rule} | value
        return {key: converted(item, known.get(key, others), definitions) for key, item in filled.items()}
    if wanted == "array" and value in (None, ""):
        value = []
    if (wanted == "array" and isinstance(value, str | int | float)) or (
        "array" in wanted and _has_commas(value)
    ):
        value = [part.strip() for part in str(value).split(",")]
    if isinstance(value, list):
        return [converted(item, schema.get("items", {}), definitions) for item in value]
    if "string" in wanted and "integer" not in wanted:
        return str(value) if type(value) is int else value
    if isinstance(value, str):
        value = _from_text(value)
    return int(value) if "integer" in wanted and isinstance(value, float) and value.is_integer() else value


def _has_commas(value: Any) -> bool:
    return isinstance(value, str) and "," in value


def _from_text(text: str) -> Any:
    if re.fullmatch(r"[-+]?\d+", text):
        return int(text)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        return float(text)
    return {"true": True, "false": False, "null": None}.get(text.lower(), text)
