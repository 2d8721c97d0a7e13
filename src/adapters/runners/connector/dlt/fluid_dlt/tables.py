"""A database's tables and views, by dlt's sql_database."""

from decimal import Decimal

from . import messages
from .columns import selected, type_name
from .database import open_engine
from .state import instant

ROWS_AT_ONCE = 10_000


def _within(table, window, dialect):
    """The rows that may be in the window. Where the database might order them in another way, that is all."""
    import sqlalchemy as sa

    named = [each for each in table.columns if each.name.lower() == window["field"].lower()]
    column = next((each for each in named if each.name == window["field"]), named[0] if named else None)
    name = "" if column is None else type_name(column.type) or ""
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
        known, offered = inspector.get_schema_names(), []
        for schema, table in [each for each in candidates if each[0] is None or each[0] in known]:
            names = inspector.get_table_names(schema) + inspector.get_view_names(schema)
            alike = [each for each in names if each.lower() == table.lower()]
            if len(alike) == 1:
                return schema, alike[0]
            offered += [f"{schema}.{each}" if schema else each for each in names]
        raise messages.Refusal("unknown-name", f"The database has no table {name}.", wanted=name, offered=offered)

    def open(self, stream):
        from dlt.sources.sql_database import sql_table

        schema, name = self._find(stream["settings"]["table"])
        dialect, fields = self._engine.name, []
        declared = {column["name"].lower(): column["type"] for column in stream["columns"]}

        def note_fields(table):
            fields[:] = [{"name": column.name, "type": type_name(column.type)} for column in table.columns]

        def select(query, table):
            values = [
                selected(each, dialect, declared.get(each.name.lower())).label(each.name) for each in table.columns
            ]
            query = query.with_only_columns(*values)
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
