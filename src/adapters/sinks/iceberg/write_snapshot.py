"""Writes the manifests of one Iceberg snapshot into a local folder. It contacts nothing, so it needs no secret.

The first line of stdin is the job. Each line of stdout is JSON: {"fetch": location}, to which the next line of stdin
answers with a local path; or the last, which has "snapshot" or "missing".
"""
import decimal
import json
import os
import sys
import time
import uuid


def say(**message):
    print(json.dumps(message), flush=True)


def hear():
    return json.loads(sys.stdin.buffer.readline())


job = hear()
try:
    import pyiceberg

    if not pyiceberg.__version__.startswith(job["series"] + "."):
        raise ImportError(f"its pyiceberg is {pyiceberg.__version__}")

    import pyarrow.parquet
    from pyiceberg import manifest as manifests
    from pyiceberg.io import FileIO, InputFile, OutputFile
    from pyiceberg.io import pyarrow as statistics
    from pyiceberg.table.metadata import TableMetadataUtil
    from pyiceberg.table.snapshots import Operation, Snapshot, Summary, UpdateMetrics, update_snapshot_summaries
    from pyiceberg.typedef import Record
except ImportError as error:
    say(missing=str(error))
    sys.exit()

ADDED, DELETED = manifests.ManifestEntryStatus.ADDED, manifests.ManifestEntryStatus.DELETED
CODEC = "deflate"
VALUE_READERS = {
    "boolean": lambda text: text == "true",
    "string": str,
    "binary": bytes.fromhex,
    "uuid": lambda text: uuid.UUID(text).bytes,
    "decimal": decimal.Decimal,
    "float": float,
    "double": float,
}


class Local(InputFile, OutputFile):
    """A file of this machine that stands for the one at a location."""

    def __init__(self, location, path):
        super().__init__(location)
        self.path = path

    def __len__(self):
        return os.path.getsize(self.path)

    def exists(self):
        return os.path.exists(self.path)

    def open(self, seekable=True):
        return open(self.path, "rb")

    def create(self, overwrite=False):
        return open(self.path, "wb")

    def to_input_file(self):
        return self


class Files(FileIO):
    """Held files are fetched by the caller, who also stores those that are `written`."""

    written = []

    def new_input(self, location):
        say(fetch=location)
        return Local(location, hear())

    def new_output(self, name):
        self.written.append(name)
        return Local(f"{job['metadata']['location']}/{name}", os.path.join(job["metadata"]["folder"], name))

    def delete(self, location):
        raise PermissionError(f"{location} is not this script's to delete")


def has_bounds(chunk):
    """A chunk with a NaN has none, and Python cannot hold those of a date after 9999."""
    known = chunk.statistics
    if known is None or not known.has_min_max:
        return known is not None and known.null_count == chunk.num_values
    try:
        return known.min is not None and known.max is not None
    except (ArithmeticError, ValueError):
        return False


def describe(file, table):
    """The manifest's entry for a data file, or None for one without rows, which it removes."""
    schema, path = table.schema(), os.path.join(job["data"]["folder"], file["name"])
    footer = pyarrow.parquet.read_metadata(path)
    if footer.num_rows == 0:
        os.remove(path)
        return None
    # The plan lists the leaves in the order of the file's columns. pyiceberg's own way to pair them mangles some names.
    plan = statistics.compute_statistics_plan(schema, table.properties)
    ids = {}
    for index, (field_id, column) in enumerate(list(plan.items())):
        ids[footer.schema.column(index).path] = field_id
        chunks = (footer.row_group(group).column(index) for group in range(footer.num_row_groups))
        if column.mode.type != statistics.MetricModeTypes.NONE and not all(map(has_bounds, chunks)):
            counts = statistics.MetricsMode(statistics.MetricModeTypes.COUNTS)
            plan[field_id] = statistics.StatisticsCollector(field_id, column.iceberg_type, counts, column.column_name)
    # Names with dots can give two columns one path, and wrong bounds would hide rows.
    figures = {}
    if len(ids) == len(plan):
        figures = statistics.data_file_statistics_from_parquet_metadata(footer, plan, ids).to_serialized_dict()
    kinds = (str(field.field_type).split("(")[0] for field in table.spec().partition_type(schema).fields)
    values = (None if text is None else VALUE_READERS.get(kind, int)(text) for kind, text in zip(kinds, file["partition"]))
    return manifests.DataFile.from_args(
        content=manifests.DataFileContent.DATA,
        file_path=f"{job['data']['location']}/{file['name']}",
        file_format=manifests.FileFormat.PARQUET,
        partition=Record(*values),
        file_size_in_bytes=os.path.getsize(path),
        sort_order_id=table.default_sort_order_id,
        **{**figures, "record_count": footer.num_rows},
    )


def write_snapshot():
    table, snapshot_id = TableMetadataUtil.parse_obj(job["table"]), job["snapshot"]
    schema, parent, files, metrics = table.schema(), table.current_snapshot(), Files(), UpdateMetrics()
    removes_all = job["removed"] == "all"
    wanted = set() if removes_all else set(job["removed"])
    listed = []

    def write_manifest(spec, added=(), kept=(), removed=()):
        output = files.new_output(f"m{len(files.written)}.avro")
        with manifests.write_manifest(table.format_version, spec, schema, output, snapshot_id, CODEC) as writer:
            for file in added:
                writer.add(manifests.ManifestEntry.from_args(status=ADDED, snapshot_id=snapshot_id, data_file=file))
            for entry in kept:
                writer.existing(entry)
            for entry in removed:
                writer.delete(entry)
        listed.append(writer.to_manifest_file())

    added = [file for file in (describe(each, table) for each in job["files"]) if file is not None]
    for file in added:
        metrics.add_file(file)
    if added:
        write_manifest(table.spec(), added=added)

    for manifest in manifests.read_manifest_list(files.new_input(parent.manifest_list)) if parent else ():
        if not (manifest.has_added_files() or manifest.has_existing_files()):
            continue
        kept, removed = [], []
        if manifest.content == manifests.ManifestContent.DATA and (removes_all or wanted):
            for entry in manifest.fetch_manifest_entry(files):
                (removed if removes_all or entry.data_file.file_path in wanted else kept).append(entry)
        for entry in removed:
            metrics.remove_file(entry.data_file)
            wanted.discard(entry.data_file.file_path)
        spec = table.specs()[manifest.partition_spec_id]
        # Readers cannot make out the partitions of a column that is gone, even in entries of deleted files.
        if removes_all and any(schema.find_column_name(field.source_id) is None for field in spec.fields):
            continue
        if removed:
            write_manifest(spec, kept=kept, removed=removed)
        elif not removes_all:
            listed.append(manifest)
    if wanted:
        raise LookupError(f"no manifest lists {min(wanted)}")

    changes = metrics.to_dict()
    removes = removes_all or metrics.removed_data_files > 0
    operation = Operation.APPEND if not (parent and removes) else Operation.OVERWRITE if added else Operation.DELETE
    if removes_all:
        gains = {key: value for key, value in changes.items() if key.startswith("added-")}
        totals = update_snapshot_summaries(Summary(operation, **gains)).additional_properties
        summary = Summary(operation, **{**totals, **changes})
    else:
        summary = update_snapshot_summaries(Summary(operation, **changes), parent and parent.summary)

    parent_id, sequence = parent and parent.snapshot_id, table.next_sequence_number()
    output = files.new_output(f"snap-{snapshot_id}.avro")
    with manifests.write_manifest_list(table.format_version, output, snapshot_id, parent_id, sequence, CODEC) as writer:
        writer.add_manifests(listed)
    snapshot = Snapshot(
        snapshot_id=snapshot_id,
        parent_snapshot_id=parent_id,
        sequence_number=sequence,
        # A catalog refuses a snapshot that is older than the last, as one from a slow clock would be.
        timestamp_ms=max(int(time.time() * 1000), table.last_updated_ms + 1),
        manifest_list=output.location,
        summary=summary,
        schema_id=table.current_schema_id,
    )
    say(
        snapshot=json.loads(snapshot.model_dump_json()),
        manifests=files.written,
        data=[file.file_path.rsplit("/", 1)[1] for file in added],
        bytes=metrics.added_file_size,
    )


write_snapshot()
