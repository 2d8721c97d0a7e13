"""A resource's items as lines of JSON, with the names, the nesting and the digits that the source gave them."""

import dataclasses
import datetime
import enum
import math
import os
import uuid
from collections.abc import Mapping
from decimal import Decimal

import simplejson

from . import messages

DELETED = "_fluid_deleted"


def _clock(span):
    """As MySQL spells a TIME, which its driver gives as a span."""
    minutes, rest = divmod(abs(span), datetime.timedelta(minutes=1))
    fraction = f".{rest.microseconds:06}" if rest.microseconds else ""
    return f"{'-' if span.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{rest.seconds:02}{fraction}"


def _plain(value):
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return _clock(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return "".join(f"\\x{byte:02x}" for byte in bytes(value))
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    if dataclasses.is_dataclass(value):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(by_alias=True)
    for method in ("_asdict", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    raise messages.Refusal("unsupported-source", f"A row holds a {type(value).__name__}, which has no form in JSON.")


def _finite(value):
    """JSON has no word for the numbers that are not finite, so they go as texts."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)) and not hasattr(value, "_asdict"):
        return [_finite(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value) or isinstance(value, Decimal) and not value.is_finite():
        return str(Decimal(value))
    return value


def _encoder(default):
    options = {"use_decimal": True, "allow_nan": True, "encoding": None, "separators": (",", ":")}
    return simplejson.JSONEncoder(default=default, **options).encode


_quickly = _encoder(_plain)
_carefully = _encoder(lambda value: _finite(_plain(value)))


def _line(row):
    text = _quickly(row)
    return _carefully(_finite(row)) if "NaN" in text or "Infinity" in text else text


def raw_json(text):
    """Valid JSON, to be written as it is. In it, a line's end can only be white space."""
    return simplejson.RawJSON(text.replace("\n", " ").replace("\r", " "))


def _rows_of(item):
    if isinstance(item, dict):
        yield item
    elif isinstance(item, list):
        for each in item:
            yield from [{"value": each}] if isinstance(each, list) else _rows_of(each)
    elif hasattr(item, "iter_rows"):
        yield from item.iter_rows(named=True)
    elif hasattr(item, "to_pylist"):
        for start in range(0, len(item), 10_000):
            yield from _rows_of(item.slice(start, 10_000).to_pylist())
    elif hasattr(item, "itertuples"):
        import pyarrow

        yield from _rows_of(pyarrow.Table.from_pandas(item))
    elif item is not None:
        is_json = isinstance(item, (str, int, float, Decimal, tuple)) and not hasattr(item, "_asdict")
        plain = item if is_json else _plain(item)
        yield plain if isinstance(plain, dict) else {"value": plain}


class RowFile:
    """The rows of one stream."""

    def __init__(self, stream, resource, merges, watch):
        self._stream, self._watch = stream, watch
        self._path = os.path.join(stream["folder"], "rows.jsonl")
        self._count = 0
        self._tables = set()
        self.keys = set()
        self._table_of = resource.table_name if callable(resource.table_name) else None
        hints = resource.columns if merges and isinstance(resource.columns, dict) else {}
        self._deleted_by = next((name for name, hint in hints.items() if hint.get("hard_delete")), None)

    def __enter__(self):
        self._file = open(self._path, "w", encoding="utf-8", newline="\n")
        return self

    def __exit__(self, *_):
        self._file.close()

    def take(self, item, meta):
        if hasattr(meta, "file_path"):
            raise messages.Refusal("unsupported-source", f"{self._stream['name']} imports files. Yield their rows.")
        self._tables.add(getattr(meta, "table_name", None))
        for row in _rows_of(item):
            self.keys.update(row)
            if self._watch:
                self._watch.see(row)
            if self._table_of:
                self._tables.add(self._table_of(row))
            mark = row.get(self._deleted_by) if self._deleted_by else None
            self._file.write(_line(row if mark is None or mark is False else {**row, DELETED: True}) + "\n")
            self._count += 1

    def facts(self):
        name, tables = self._stream["name"], self._tables - {None}
        if len(tables) > 1:
            messages.warn(f"dlt would spread the rows of {name} over {len(tables)} tables. All go to its one expose.")
        return {
            "files": [{"path": self._path, "label": name}] if self._count > 0 else [],
            "bytes": os.path.getsize(self._path),
            "deletedBy": DELETED if self._deleted_by else None,
        }
