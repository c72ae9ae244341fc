"""A JSON schema of study files, for editors. `python -m tempner.study.json_schema` rewrites it."""

import ast
import inspect
import json
from itertools import pairwise
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from tempner.core.files import write_if_changed
from tempner.study.experiments import EXPERIMENTS
from tempner.study.loading import CONFIG_FILE
from tempner.study.schema import Study

SCHEMA_FILE = CONFIG_FILE.with_name("study.schema.json")

_DATE = {"type": ["string", "integer"], "pattern": r"^\d{4}(-Q[1-4]|-\d\d(-\d\d)?)?$"}
# What validators accept and turn into a field's type, which is all that pydantic sees.
_ALSO: dict[str, dict[str, Any]] = {
    "seeds": {"type": ["integer", "string"], "minimum": 1, "pattern": r"^\d+$"},
    "description": {"type": "null"},
    "paths": {"type": "string"},
    "unlabelled": {"type": "string"},
    "text_until": _DATE,
}


class _AsUsersWrite(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_schema(schema)
        fields = described["properties"]
        if "experiments" in fields:
            listed, by_embedding = fields["experiments"]["anyOf"]
            listed["items"] = by_embedding["additionalProperties"]["items"] = {
                "enum": list(EXPERIMENTS)
            }
        for name in fields.keys() & _ALSO.keys():
            fields[name] = {"anyOf": [fields[name], _ALSO[name]]}
        if "baselines" in fields:
            tagger = {"anyOf": [{"type": "string"}, fields["baselines"]["additionalProperties"]]}
            fields["baselines"] = {
                "type": ["object", "array"],
                "additionalProperties": tagger,
                "items": tagger,
            }
        is_period = schema["cls"].__name__ == "Period"
        if is_period:
            fields["name"] = {"type": ["string", "integer"]}
            fields["start"] = fields["end"] = {"anyOf": [_DATE, {"type": "null"}]}
        for name, text in _field_docs(schema["cls"]).items():
            fields[name] = fields[name] | {"description": text}
        return {"anyOf": [_DATE, described]} if is_period else described


def _field_docs(model: type[BaseModel]) -> dict[str, str]:
    """The string that follows a field in its class."""
    docs = {}
    for owner in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        [definition] = ast.parse(inspect.getsource(owner)).body
        assert isinstance(definition, ast.ClassDef)
        for statements in pairwise(definition.body):
            match statements:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    docs[name] = " ".join(text.split())
    return {name: text for name, text in docs.items() if name in model.model_fields}


def schema_text() -> str:
    schema = Study.model_json_schema(schema_generator=_AsUsersWrite)
    whole = {"$schema": _AsUsersWrite.schema_dialect, **schema}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def write_schema() -> None:
    write_if_changed(SCHEMA_FILE, schema_text())


if __name__ == "__main__":
    write_schema()
