"""Adds each account's running balance to its payments."""
import sys

import pyarrow as pa

payments = pa.ipc.open_stream(sys.stdin.buffer)
# Declared, so that the types do not hang on which records this task got.
schema = payments.schema.append(pa.field("balance", pa.decimal128(18, 2)))

frame = payments.read_pandas()
frame["balance"] = frame.groupby("account")["amount"].transform(lambda amounts: amounts.cumsum())

with pa.ipc.new_stream(sys.stdout.buffer, schema) as out:
    out.write_table(pa.Table.from_pandas(frame, schema, preserve_index=False))
