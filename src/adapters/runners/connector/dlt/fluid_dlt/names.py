"""A contract that was written for the tables which dlt loads names columns that the source does not have."""

from dlt.common.normalizers.naming.snake_case import NamingConvention

from .messages import Refusal


def require_source_names(declared, seen):
    """In JSON an absent key is null, so such a column would otherwise land empty, and nobody would be told."""
    naming = NamingConvention()
    present = {str(key).strip().lower() for key in seen}
    wanted = {name.lower() for name in declared}
    origins = {naming.normalize_identifier(key): key for key in seen if isinstance(key, str) and key.strip()}
    differences = []
    for name in declared:
        parent, nests, _ = name.partition("__")
        if name.lower() in present or not seen:
            continue
        if name in ("_dlt_id", "_dlt_load_id"):
            differences.append(f"{name} is not made")
        elif name in origins and origins[name].lower() not in wanted:
            differences.append(f"{name} is {origins[name]} in the source")
        elif nests and parent in origins:
            differences.append(f"{name} is a part of {origins[parent]}")
    if differences:
        raise Refusal(
            "invalid-contract",
            f"Rows keep the source's names and nesting, so: {'; '.join(differences)}. "
            "Declare the columns as the source has them, or reshape the rows with add_map in a source_module.",
        )
