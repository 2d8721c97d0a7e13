"""A database's tables and views, by dlt's sql_database."""
import json
from decimal import Decimal

from . import messages
from .database import open_engine
from .rows import raw_json
from .state import instant

ROWS_AT_ONCE = 10_000


def _type_name(kind):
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
        return raw_json(value)
    except (TypeError, ValueError):
        return value


def _selected(column, dialect):
    """A column as the database holds it. SQLAlchemy's types, and the driver's, round numbers and bend odd times."""
    import sqlalchemy as sa

    class Json(sa.TypeDecorator):
        impl = sa.Text
        cache_ok = True

        def process_result_value(self, value, _):
            if not isinstance(value, str):
                return value
            return raw_json(value) if dialect == "postgresql" else _as_json(value)

    name, own_name = _type_name(column.type), type(column.type).__name__
    value, kind = column, Json if name == "json" else sa.types.NullType
    if dialect == "postgresql" and name not in ("bigint", "boolean", "string", "binary"):
        number = sa.cast(column, sa.Numeric) if own_name == "MONEY" else column
        value, kind = sa.cast(sa.func.to_json(number), sa.Text), Json
    elif dialect == "mysql" and own_name == "BIT":
        kind = column.type
    elif dialect == "mysql" and own_name == "FLOAT":
        # As it is, it would come with six digits.
        value = column + sa.literal_column("0e0")
    return sa.type_coerce(value, kind).label(column.name)


def _within(table, window, dialect):
    """The rows that may be in the window. Where the database might order them in another way, that is all."""
    import sqlalchemy as sa

    named = [each for each in table.columns if each.name.lower() == window["field"].lower()]
    column = next((each for each in named if each.name == window["field"]), named[0] if named else None)
    name = "" if column is None else _type_name(column.type) or ""
    is_time = window["kind"] == "time" and (name in ("timestamp", "date") or dialect == "sqlite" and name == "string")
    is_number = window["kind"] == "number" and name.startswith(("bigint", "ubigint", "decimal", "number"))

    def bound(key):
        written = window.get(key)
        if written is not None and is_time and instant(written):
            value = instant(written)
            if dialect == "sqlite":
                return sa.func.julianday(value.isoformat()) + (1 if key == "to" else -1) / 86_400
            if name == "date":
                return value.date()
            return value if getattr(column.type, "timezone", False) else value.replace(tzinfo=None)
        if written is not None and is_number:
            value = Decimal(written)
            if value == int(value) and abs(value) < 2**63:
                return sa.literal(int(value), sa.BigInteger)
            return None if dialect == "sqlite" else sa.literal(value, sa.Numeric)
        return None

    start, end = bound("from"), bound("to")
    if start is None and end is None:
        return sa.true()
    value = sa.func.julianday(column) if dialect == "sqlite" and is_time else column
    inside = sa.and_(*([] if start is None else [value >= start]), *([] if end is None else [value <= end]))
    # What is no cursor at all is read, so that it is rejected and not just missed.
    odd = [value.is_(None)]
    if dialect == "sqlite":
        odd.append(sa.func.typeof(column) != ("text" if is_time else "integer"))
    if dialect == "sqlite" and is_time:
        odd.append(column.op("NOT GLOB")("????-??-??*"))
    if dialect == "mysql" and is_time:
        odd.append(value < sa.literal_column("'0001-01-01'"))
    return sa.or_(inside, *odd)


class Source:
    def __init__(self, settings):
        self._schemas = settings["schemas"] or [None]
        self._engine = open_engine(settings)

    def _find(self, name):
        import sqlalchemy as sa

        inspector = sa.inspect(self._engine)
        prefix, dot, rest = name.partition(".")
        candidates = ([(prefix, rest)] if dot and self._engine.name != "sqlite" else []) + [
            (schema, name) for schema in self._schemas
        ]
        for schema, table in candidates:
            if inspector.has_table(table, schema):
                return schema, table
        known = inspector.get_schema_names()
        offered = [
            f"{schema}.{table}" if schema else table
            for schema in dict.fromkeys(schema for schema, _ in candidates if schema is None or schema in known)
            for table in inspector.get_table_names(schema) + inspector.get_view_names(schema)
        ]
        raise messages.Refusal("unknown-name", f"The database has no table {name}.", wanted=name, offered=offered)

    def open(self, stream):
        from dlt.sources.sql_database import sql_table

        schema, name = self._find(stream["settings"]["table"])
        dialect, fields = self._engine.name, []

        def note_fields(table):
            fields[:] = [{"name": column.name, "type": _type_name(column.type)} for column in table.columns]

        def select(query, table):
            query = query.with_only_columns(*(_selected(column, dialect) for column in table.columns))
            return query.where(_within(table, stream["window"], dialect)) if stream.get("window") else query

        resource = sql_table(
            self._engine,
            table=name,
            schema=schema,
            backend="sqlalchemy",
            chunk_size=ROWS_AT_ONCE,
            reflection_level="minimal",
            table_adapter_callback=note_fields,
            query_adapter_callback=select,
        )
        # dlt would normalize the names of the columns in its hints, and refuse two that then are alike.
        resource.apply_hints(table_name="rows", columns={}, primary_key=())
        return resource, resource, {"fields": fields}
