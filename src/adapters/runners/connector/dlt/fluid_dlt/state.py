"""dlt's state as a checkpoint: a text in dlt's own JSON, which keeps times, decimals and long integers."""

import re
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

from dlt.common import json

from . import messages

ISO_TIME = re.compile(r"(\d{4}-\d\d-\d\d)(?:([T ])(\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d(?::?\d\d)?)?)?")


def instant(value):
    """A time, a date or ISO 8601 text as a time with a zone, and else None. No zone means UTC."""
    found = ISO_TIME.fullmatch(value.isoformat() if isinstance(value, date) else str(value))
    if found is None:
        return None
    day, _, clock, fraction, zone = found.groups("")
    offset = zone.replace(":", "").replace("Z", "") or "+"
    try:
        return datetime.fromisoformat(
            f"{day}T{clock or '00:00:00'}.{fraction[:6]:0<6}{offset[:3]:0<3}:{offset[3:]:0<2}"
        )
    except ValueError:
        return None


def _ordered(kind, value):
    """What a value is compared as under a cursor of this kind, or None."""
    if kind == "time":
        return instant(value)
    if kind == "text":
        return value if isinstance(value, str) else None
    try:
        return Decimal(str(value)) if Decimal(str(value)).is_finite() else None
    except ArithmeticError:
        return None


def _set_back(last, window):
    """The start of the window in the type and spelling of dlt's value, or None where that cannot be told."""
    kind = window["kind"]
    start, now = _ordered(kind, window.get("from")), _ordered(kind, last)
    if start is None or now is None:
        return None
    if now <= start:
        return last
    if kind != "time":
        # dlt compares numbers that are texts as texts.
        return None if kind == "number" and isinstance(last, str) else type(last)(start)
    if isinstance(last, datetime):
        return start if last.tzinfo else start.astimezone(timezone.utc).replace(tzinfo=None)
    if isinstance(last, date):
        return start.date()
    _, separator, _, fraction, zone = ISO_TIME.fullmatch(last).groups("")
    # dlt compares these as texts too, in which a time with a fraction sorts before the whole second.
    earlier = (start - timedelta(seconds=1)).astimezone(now.tzinfo)
    if not separator:
        return start.date().isoformat()
    return earlier.strftime(f"%Y-%m-%d{separator}%H:%M:%S") + (fraction and "." + "0" * len(fraction)) + zone


def _follow_cursor(sources, window):
    """Sets each incremental on the cursor_field to the window, and says whether the state holds anything else."""
    has_more = False
    for source in sources.values():
        has_more |= any(key != "resources" for key in source)
        for resource in source.get("resources", {}).values():
            has_more |= any(key != "incremental" for key in resource)
            cursors = resource.get("incremental", {})
            for path, cursor in list(cursors.items()):
                if path not in (window["field"], "$." + window["field"]):
                    has_more = True
                    continue
                value = _set_back(cursor.get("last_value"), window)
                if value is None:
                    del cursors[path]
                else:
                    cursor.update(last_value=value, start_value=value, unique_hashes=[])
    return has_more


def restore(stream):
    """The state to start from, and whether it holds a place that is not the cursor's.

    dlt's own cursor moves with rows that are then rejected, and knows nothing of lateness, so the window decides.
    """
    sources = json.typed_loads(stream["state"]) if stream.get("state") else {}
    window = stream.get("window")
    if window is None or stream.get("keepsState"):
        return sources, False
    has_more = _follow_cursor(sources, window)
    if has_more and window.get("looksBack"):
        return {}, False
    return sources, has_more


def spell(sources):
    return json.typed_dumps(sources or {})


class LateRows:
    """Counts the rows that a source gives as new by its own state, and that the window will leave out."""

    def __init__(self, stream):
        self._name, self._window = stream["name"], stream["window"]
        self._start = _ordered(self._window["kind"], self._window.get("from"))
        self._count = 0

    def see(self, row):
        value = _ordered(self._window["kind"], row.get(self._window["field"]))
        if value is not None and self._start is not None and value < self._start:
            self._count += 1

    def warn(self):
        if self._count > 0:
            messages.warn(
                f"{self._name} keeps a place of its own, and {self._count} of its rows lay behind the cursor on "
                f"{self._window['field']} and did not land. A backfill with --from lands those that are missing."
            )
