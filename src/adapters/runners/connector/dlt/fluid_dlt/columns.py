"""A table's columns as the database holds them. SQLAlchemy's types, and the drivers', round and bend odd values."""

import json
import re

from .rows import raw_json

NESTED = re.compile(r"(jsonb?|array|list|object|struct|record|map)\b|.*\[\]$", re.IGNORECASE)
TEXT = re.compile(r"(string|text|n?(var)?char)\b", re.IGNORECASE)
BYTES = re.compile(r"((var)?binary|bytes|blob|bytea)\b", re.IGNORECASE)


def type_name(kind):
    """In a contract's words, or None."""
    from sqlalchemy import types

    if isinstance(kind, types.Float):
        return "double"
    if isinstance(kind, types.Numeric):
        return f"decimal({kind.precision},{kind.scale or 0})" if kind.precision else "number"
    if isinstance(kind, types.BigInteger) and getattr(kind, "unsigned", False):
        return "ubigint"
    names = {
        **{"Integer": "bigint", "Boolean": "boolean", "DateTime": "timestamp", "Date": "date", "Time": "time"},
        **{"Uuid": "uuid", "String": "string", "_Binary": "binary", "JSON": "json", "ARRAY": "array"},
    }
    return next((name for base, name in names.items() if isinstance(kind, getattr(types, base, ()))), None)


def _as_json(value):
    try:
        json.loads(value, parse_constant=int)
    except (TypeError, ValueError):
        return value
    return raw_json(value) if isinstance(value, str) else value


def _as_text(value):
    """Bytes that are not UTF-8 become halves of surrogate pairs, for which the row is rejected."""
    return bytes(value).decode("utf-8", "surrogateescape") if isinstance(value, (bytes, memoryview)) else value


def _as_bytes(value):
    return value.encode() if isinstance(value, str) else value


def _converted(value, convert):
    import sqlalchemy as sa

    class Converted(sa.TypeDecorator):
        impl = sa.types.NullType
        cache_ok = True

        def process_result_value(self, result, _):
            return None if result is None else convert(result)

    return sa.type_coerce(value, Converted if convert else sa.types.NullType)


def selected(column, dialect, declared):
    """`declared` is the contract's name for its type, if it has one."""
    import sqlalchemy as sa

    name, own_name = type_name(column.type), type(column.type).__name__
    if dialect == "postgresql" and name not in ("bigint", "boolean", "string", "binary"):
        value = sa.cast(column, sa.Numeric) if own_name == "MONEY" else column
        return _converted(sa.cast(sa.func.to_json(value), sa.Text), raw_json)
    if dialect == "mysql" and own_name == "BIT":
        return column
    if dialect == "mysql" and own_name == "FLOAT":
        # As it is, it would come with six digits.
        return _converted(column + sa.literal_column("0e0"), None)
    conversions = ((NESTED, _as_json), (TEXT, _as_text), (BYTES, _as_bytes))
    wanted = declared or name or ""
    return _converted(column, next((convert for types, convert in conversions if types.match(wanted)), None))
