"""Describe a dataset's Parquet files in MLCommons Croissant 1.0."""

import hashlib
from collections.abc import Mapping
from typing import Any

import polars as pl

from goldcase.export.base import ExportData, Files, file_stem

# The format fixes these terms.
_OWN_TERMS = """citeAs column extract field fileProperty fileObject fileSet format includes
    isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace
    samplingRate separator source subField transform equivalentProperty""".split()
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
} | {term: f"cr:{term}" for term in _OWN_TERMS}


def croissant(
    data: ExportData, description: str, paths: Mapping[tuple[str, str], str], files: Files
) -> dict[str, Any]:
    """Return the Croissant metadata. `paths` has each lane and split's file."""
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": data.name,
        "description": description,
        "identifier": data.manifest.build_id,
        **({"license": data.license} if data.license else {}),
        "distribution": [
            {"@type": "cr:FileObject", "@id": path, "name": path, "contentUrl": path}
            | {"encodingFormat": "application/x-parquet"}
            | {"sha256": hashlib.sha256(files[path]).hexdigest()}
            for path in paths.values()
        ],
        "recordSet": [
            _record_set(f"{file_stem(lane)}-{split}", path, data.frame.schema)
            for (lane, split), path in paths.items()
        ],
    }


def _record_set(name: str, path: str, schema: pl.Schema) -> dict[str, Any]:
    fields = [
        {"@type": "cr:Field", "@id": f"{name}/{column}", "name": column}
        | {"dataType": "sc:DateTime" if dtype.is_temporal() else "sc:Text"}
        | {"source": {"fileObject": {"@id": path}, "extract": {"column": column}}}
        for column, dtype in schema.items()
    ]
    key = {"@id": f"{name}/case_id"}
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "key": key, "field": fields}
