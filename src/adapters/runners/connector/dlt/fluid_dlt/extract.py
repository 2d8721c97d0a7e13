"""Runs the extract step of a pipeline for each stream. Normalizing would rename, split and round, so it never runs."""

import os

import dlt
from dlt.extract.items_transform import ItemTransform

from . import messages, state
from .names import require_source_names
from .rows import RowFile


class Outlet(ItemTransform):
    """The last step of a resource, behind its maps, filters, incremental and limit. dlt gets nothing back."""

    placement_affinity = 1.5

    def __init__(self, take):
        super().__init__(lambda item: item)
        self._take = take

    def __call__(self, item, meta=None):
        self._take(item, meta)
        messages.show_life()


def extract(job, source, stream):
    """Streams commit apart, so each has a pipeline and a state of its own."""
    os.makedirs(stream["folder"])
    pipeline = dlt.pipeline(job["pipeline"], pipelines_dir=os.path.join(stream["folder"], "pipeline"))
    restored, has_own_place = state.restore(stream)
    with pipeline.managed_state() as managed:
        managed["sources"] = restored

    data, resource, facts = source.open(stream)
    if job["peeks"]:
        resource.add_limit(1)
    watch = state.LateRows(stream) if has_own_place else None
    with RowFile(stream, resource, job["merges"], watch) as rows:
        resource.add_step(Outlet(rows.take))
        pipeline.extract(data)
    require_source_names([column["name"] for column in stream["columns"]], rows.keys)
    if hasattr(source, "finish"):
        source.finish(stream)
    if watch:
        watch.warn()
    messages.tell("STREAM", **{**rows.facts(), **facts}, state=state.spell(pipeline.state.get("sources")))
