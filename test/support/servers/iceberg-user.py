"""Another user of the tests' catalog. Each line of stdin is [function, table, arguments...], and is answered on stdout."""
import json, os, sys, time, traceback, warnings

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.partitioning import _to_partition_representation
from pyiceberg.schema import Schema
from pyiceberg.table.snapshots import Operation, Summary
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate

warnings.simplefilter("ignore")
# With a region, pyiceberg asks no other host for one.
S3 = {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
catalog = RestCatalog("tests", uri=os.environ["CATALOG"], **S3)


def rows(name, where="true"):
    found = catalog.load_table(name).scan(row_filter=where).to_arrow().to_pylist()
    return sorted(found, key=lambda row: row["id"])


def export(name, path):
    pq.write_table(catalog.load_table(name).scan().to_arrow(), path)


def describe(name):
    table = catalog.load_table(name)
    column = table.schema().find_column_name
    return {
        "version": table.format_version,
        "columns": {field.name: str(field.field_type) for field in table.schema().fields},
        "spec": [f"{each.name} {each.transform} {column(each.source_id)}" for each in table.spec().fields],
        "order": [f"{column(each.source_id)} {each.direction} {each.null_order}" for each in table.sort_order().fields],
        "properties": table.properties,
        "operations": [each.summary.operation.value for each in table.snapshots()],
        "summary": table.current_snapshot().summary.additional_properties,
    }


def files(name, where="true"):
    """The data files that a scan would read, with their ids in order. Each row must be in the partition of its file."""
    table, found = catalog.load_table(name), []
    for task in table.scan(row_filter=where).plan_files():
        with table.io.new_input(task.file.file_path).open() as stream:
            parquet = pq.ParquetFile(stream)
            held, codec = parquet.read().to_pylist(), parquet.metadata.row_group(0).column(0).compression
        for index, field in enumerate(table.specs()[task.file.spec_id].fields):
            source = table.schema().find_field(field.source_id)
            for row in held:
                value = _to_partition_representation(source.field_type, row[source.name])
                value, stated = field.transform.transform(source.field_type)(value), task.file.partition[index]
                assert value == getattr(stated, "bytes", stated), f"{field.name} is {stated!r}, not {value!r}"
        found.append({"path": task.file.file_path, "ids": [row["id"] for row in held], "codec": codec})
    return sorted(found, key=lambda file: min(file["ids"]))


def exists(name):
    return catalog.table_exists(name)


def create(name, fields):
    catalog.create_namespace_if_not_exists(name.rsplit(".", 1)[0])
    catalog.create_table(name, Schema.model_validate({"fields": fields}))


def write(name, manner, new):
    table = catalog.load_table(name)
    getattr(table, manner)(pa.Table.from_pylist(new, table.schema().as_arrow()))


def delete(name, where):
    catalog.load_table(name).delete(where)


def roll_back(name):
    table = catalog.load_table(name)
    table.manage_snapshots().rollback_to_snapshot(table.current_snapshot().parent_snapshot_id).commit()


def compact(name):
    """pyiceberg cannot compact, so this is a snapshot of that kind which has the same files."""
    table = catalog.load_table(name)
    last, id = table.current_snapshot(), table.metadata.new_snapshot_id()
    totals = {key: value for key, value in last.summary.additional_properties.items() if key.startswith("total-")}
    changes = {"snapshot_id": id, "parent_snapshot_id": last.snapshot_id, "summary": Summary(Operation.REPLACE, **totals)}
    times = {"sequence_number": table.metadata.next_sequence_number(), "timestamp_ms": int(time.time() * 1000)}
    snapshot = AddSnapshotUpdate(snapshot=last.model_copy(update={**changes, **times}))
    catalog.commit_table(table, (), (snapshot, SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=id)))


def expire(name):
    table = catalog.load_table(name)
    # Iceberg's server takes one snapshot in each request.
    for old in table.snapshots():
        if old != table.current_snapshot():
            table.maintenance.expire_snapshots().by_id(old.snapshot_id).commit()


def drop(name):
    catalog.drop_table(name)


for line in sys.stdin:
    function, *arguments = json.loads(line)
    try:
        answer = json.dumps({"result": globals()[function](*arguments)}, default=str).replace(": NaN", ': "NaN"')
    except Exception:
        answer = json.dumps({"failure": traceback.format_exc()})
    print(answer, flush=True)
