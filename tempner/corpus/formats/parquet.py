"""Parquet files as a header and numbered rows, with Hugging Face's class labels named."""

import json
from collections.abc import Iterator
from typing import Any

from tempner.corpus.inputs import InputFile

_ROWS_AT_ONCE = 4096


def rows(file: InputFile) -> Iterator[tuple[int, list[object]]]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(
            file.path if file.content is None else pa.py_buffer(file.content)
        )
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        file.check_size(sum(group.total_byte_size for group in groups))
        header, number = table.schema_arrow.names, 0
        labels = (
            {} if file.reading.options.label_map else _class_labels(table.schema_arrow.metadata)
        )
        yield number, header
        for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            for row in batch.to_pylist():
                number += 1
                yield number, [_named(row[column], labels.get(column)) for column in header]
    except (pa.ArrowException, OSError) as error:
        raise file.damaged(str(error).splitlines()[0]) from error


def _class_labels(metadata: dict[bytes, bytes] | None) -> dict[str, list[str]]:
    try:
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        own = {k: v[0] if isinstance(v, list) else v.get("feature", v) for k, v in features.items()}
        return {column: kind["names"] for column, kind in own.items() if "names" in kind}
    except (LookupError, ValueError, TypeError, AttributeError):
        return {}


def _named(cell: Any, names: list[str] | None) -> object:
    if names is None:
        return cell
    if isinstance(cell, list):
        return [_named(item, names) for item in cell]
    return names[cell] if isinstance(cell, int) and 0 <= cell < len(names) else cell
