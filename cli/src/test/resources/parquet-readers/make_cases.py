"""Writes in/CASE, three files to be copied to Parquet, and expected/CASE, which a reader should see as it sees the copy."""
import uuid
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

PARTS = 3
NOON = datetime(2025, 3, 1, 12, 0, 0, 123000)
NANOS = 1740830400123456789
POINT = pa.struct([("x", pa.int16()), ("at", pa.timestamp("us", "UTC"))])

# What DuckDB, pyarrow and Spark all read.
COMMON = {
    "bool": (pa.bool_(), True),
    **{f"int{bits}": (getattr(pa, f"int{bits}")(), -(2 ** (bits - 1))) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (getattr(pa, f"uint{bits}")(), 2**bits - 1) for bits in (8, 16, 32, 64)},
    "float": (pa.float32(), 0.1),
    "double": (pa.float64(), 0.1),
    **{f"decimal{digits}": (pa.decimal128(digits, 2), Decimal("9" * (digits - 2) + ".10")) for digits in (4, 9, 18, 38)},
    "string": (pa.string(), "São Paulo"),
    "binary": (pa.binary(), b"\x00\xff"),
    "date": (pa.date32(), date(2025, 3, 1)),
    "timestamp_us": (pa.timestamp("us"), NOON),
    "timestamp_us_utc": (pa.timestamp("us", "UTC"), NOON),
    "list": (pa.list_(pa.int32()), [1, None]),
    "struct": (POINT, {"x": 1, "at": NOON}),
    "map": (pa.map_(pa.int32(), pa.decimal128(5, 2)), [(1, Decimal("1.50"))]),
    "nested": (pa.list_(pa.list_(POINT)), [[{"x": 1, "at": None}], []]),
}
RARE = {
    "float16": (pa.float16(), 0.5),
    "fixed_binary": (pa.binary(2), b"\x00\xff"),
    "uuid": (pa.uuid(), uuid.UUID(int=2**127 + 1).bytes),
    "json": (pa.json_(), '{"a":1}'),
    "time_ms": (pa.time32("ms"), time(12, 0, 0, 123000)),
    "time_us": (pa.time64("us"), time(12, 0, 0, 123456)),
    "time_ns": (pa.time64("ns"), 123456789),
    "timestamp_ms": (pa.timestamp("ms"), NOON),
    "timestamp_ms_utc": (pa.timestamp("ms", "UTC"), NOON),
    "timestamp_ns": (pa.timestamp("ns"), NANOS),
    "timestamp_ns_utc": (pa.timestamp("ns", "UTC"), NANOS),
    "null": (pa.null(), None),
}
# DuckDB, and so Bellows, has only the wider type.
WIDENED = {
    "float16": pa.float32(),
    "fixed_binary": pa.binary(),
    "time_ms": pa.time64("us"),
    "timestamp_ms": pa.timestamp("us"),
    "timestamp_ms_utc": pa.timestamp("us", "UTC"),
}


def write(table, path, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    # Without Arrow's own schema in the footer, pyarrow goes by Parquet's types as the others do.
    pq.write_table(table, path, store_schema=False, **options)


def part_of(columns, part):
    """The first part has only nulls."""
    values = {name: pa.array([value if part else None, None], kind) for name, (kind, value) in columns.items()}
    return pa.table({"id": [2 * part, 2 * part + 1], **values})


def parquet_case(case, columns, expected, **options):
    for part in range(PARTS):
        write(part_of(columns, part), f"in/{case}/{part}.parquet", **options)
        write(part_of(expected, part), f"expected/{case}/{part}.parquet")


def text_case(case, extension, texts, expected):
    Path("in", case).mkdir()
    for part, text in enumerate(texts):
        Path("in", case, f"{part}.{extension}").write_text(text)
    write(pa.table(expected), f"expected/{case}/0.parquet")


for case in ("common", "shuffled", "rows"):
    parquet_case(case, COMMON, COMMON)
for name, (kind, value) in RARE.items():
    parquet_case(name, {"value": (kind, value)}, {"value": (WIDENED.get(name, kind), value)})
# Spark writes its instants so.
instant = {"value": COMMON["timestamp_us_utc"]}
parquet_case("int96", instant, instant, use_deprecated_int96_timestamps=True)

for part in range(PARTS):
    table = part_of(COMMON, part)
    write(table, f"in/empty/{part}.parquet")
    write(table.append_column("city", [["São Paulo", "Oslo"]]), f"in/partitioned/{part}.parquet")
    write(table.slice(0, 1), f"expected/partitioned/city=São Paulo/{part}.parquet")
    write(table.slice(1, 1), f"expected/partitioned/city=Oslo/{part}.parquet")
write(part_of(COMMON, 0).slice(0, 0), "expected/empty/0.parquet")

text_case(
    "json_drift",
    "jsonl",
    [
        '{"id":0,"number":1,"late":null,"never":null,"tags":[],"point":{"x":1}}\n',
        '{"id":1,"number":2.5,"late":"a","never":null,"tags":["a"],"point":{"y":true}}\n',
        '{"id":2,"number":null,"late":null,"never":null,"tags":null,"point":null,"extra":true,"none":[]}\n',
    ],
    {
        "id": [0, 1, 2],
        "number": [1.0, 2.5, None],
        "late": [None, "a", None],
        "never": pa.nulls(3),
        "tags": [[], ["a"], None],
        "point": [{"x": 1, "y": None}, {"x": None, "y": True}, None],
        "extra": [None, None, True],
        "none": [None, None, []],
    },
)
text_case(
    "csv_drift",
    "csv",
    [
        "id,price,code,never,at\n0,1,007,,\n",
        "id,price,code,never,at\n1,2.125,a,,2025-03-01T12:00:00.123Z\n",
        "id,price,code,never,at,extra\n2,,9,,,b\n",
    ],
    {
        "id": [0, 1, 2],
        "price": pa.array([Decimal(1), Decimal("2.125"), None], pa.decimal128(38, 3)),
        "code": ["007", "a", "9"],
        "never": pa.nulls(3, pa.int64()),
        "at": pa.array([None, NOON, None], pa.timestamp("us", "UTC")),
        "extra": [None, None, "b"],
    },
)
