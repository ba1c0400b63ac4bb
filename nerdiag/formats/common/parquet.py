"""The rows of a Parquet or Arrow file, read within limits."""

import io
from typing import Any

from nerdiag.core.errors import import_extra
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import Item
from nerdiag.formats.common.limits import MAX_UNZIPPED_BYTES, size
from nerdiag.formats.common.source import Source

# Each value becomes a Python object, and a small file can stand for billions of equal ones.
_MAX_VALUES = 200_000_000


def is_parquet(source: Source) -> bool:
    return source.data.startswith(b"PAR1")


def parquet_rows(reading: Reading) -> tuple[list[Item], bytes | None]:
    """The rows, each with its number from 1, and the features that `datasets` stored with them, if any."""
    parquet = import_extra("pyarrow.parquet", extra="parquet", purpose="Reading Parquet")
    arrow = import_extra("pyarrow", extra="parquet", purpose="Reading Parquet")
    try:
        file = parquet.ParquetFile(io.BytesIO(reading.source.data))
        _check_size(reading, file.metadata)
        rows = file.read(use_threads=False).to_pylist()
        return list(enumerate(rows, 1)), (file.schema_arrow.metadata or {}).get(b"huggingface")
    except (arrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise reading.error("bad-parquet", "This Parquet file is damaged. Export it again.") from error


def is_arrow(source: Source) -> bool:
    """An Arrow stream, as `datasets` saves it, opens with a continuation marker."""
    return source.suffix == ".arrow" and source.data.startswith(b"\xff\xff\xff\xff")


def arrow_rows(reading: Reading) -> tuple[list[Item], bytes | None]:
    """As `parquet_rows`, for an Arrow stream."""
    arrow = import_extra("pyarrow", extra="parquet", purpose="Reading a saved dataset")
    try:
        table = arrow.ipc.open_stream(reading.source.data).read_all()
        table.validate(full=True)  # Arrow trusts the offsets in a stream, and damaged ones could crash it.
        return list(enumerate(table.to_pylist(), 1)), (table.schema.metadata or {}).get(b"huggingface")
    except (arrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise reading.error("bad-arrow", "This Arrow file is damaged. Save the dataset again.") from error


def _check_size(reading: Reading, metadata: Any) -> None:
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
    if sum(group.total_byte_size for group in groups) > MAX_UNZIPPED_BYTES or values > _MAX_VALUES:
        message = f"Unpacked, it exceeds {size(MAX_UNZIPPED_BYTES)} or {_MAX_VALUES:,} values. Split it."
        raise reading.error("too-large", message)
