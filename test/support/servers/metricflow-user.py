"""Builds the dbt project in the working folder, and has MetricFlow answer the queries of queries.json."""
import json
from pathlib import Path

from dbt.cli.main import dbtRunner
from dbt_metricflow.cli.cli_configuration import CLIConfiguration
from metricflow.engine.metricflow_engine import MetricFlowQueryRequest
from metricflow_semantic_interfaces.validations.semantic_manifest_validator import SemanticManifestValidator

built = dbtRunner().invoke(["run", "--log-level", "warn", "--exclude", "time_spine"])
if not built.success:
    raise SystemExit(f"dbt failed: {built.exception}")

project = CLIConfiguration()
project.setup()
errors = [each.message for each in SemanticManifestValidator().validate_semantic_manifest(project.semantic_manifest).errors]

answers = []
for query in json.loads(Path("queries.json").read_text()):
    request = MetricFlowQueryRequest.create(metric_names=query["metrics"], group_by_names=query["groups"])
    table = project.mf.query(request).result_df
    answers.append([dict(zip(table.column_names, row)) for row in table.rows])

descriptions = {each.name: each.description for each in project.semantic_manifest.metrics}
Path("result.json").write_text(json.dumps({"errors": errors, "answers": answers, "descriptions": descriptions}, default=str))
