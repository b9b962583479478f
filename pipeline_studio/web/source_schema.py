"""The schema of the source form, built from the config models."""

from pipeline_studio.common.documents import Document
from pipeline_studio.services.sources.source_forms import FOLDED
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.web.forms import NAME, variants


def source_schema(is_new: bool) -> Document:
    schemas = variants(SOURCE_TYPES)
    for kind, schema in schemas.items():
        fields = schema["properties"]
        if SOURCE_TYPES[kind].has_own_ids:
            del fields["id_fields"]
        if fields.pop("path", None):
            fields["upload"] = {
                "title": "File" if is_new else "Replace the file",
                "description": "JSON, NDJSON, CSV, TSV, xlsx, Indeed-style XML, RSS or Atom; plain or gzipped.",
                "widget": "upload",
            }
        if "headers" in fields:
            header = {
                "name": {"type": "string", "title": "Header name", "placeholder": "Authorization"},
                "value": {"type": "string", "title": "Secret value", "format": "password"},
            }
            fields["headers"] = {"title": "Headers", "items": {"title": "Header", "properties": header}}
        if "company" in fields:
            fields["company"] = fields.pop("company")  # after what says where the jobs are
        fields["more"] = {
            "title": "More settings",
            "properties": {name: fields.pop(name) for name in FOLDED if name in fields},
        }
    return {"properties": {"name": NAME, "source": {"title": "Type", "widget": "variants", "variants": schemas}}}
