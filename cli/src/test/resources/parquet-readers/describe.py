"""Writes FOLDER.pyarrow beside each folder: the types and rows that pyarrow sees with default options."""
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

for folder in sys.argv[1:]:
    try:
        table = pq.read_table(folder)
        rows = sorted(table.to_pylist(), key=lambda row: row["id"])
        # A map's type also shows the name of its group in the file, which is no part of the type.
        lines = [f"{field.name} {str(field.type).replace(f' ({field.name!r})', '')}" for field in table.schema]
        lines += map(str, rows)
    except pa.ArrowException as error:
        lines = [f"unreadable: {error}"]
    Path(folder + ".pyarrow").write_text("\n".join(lines))
