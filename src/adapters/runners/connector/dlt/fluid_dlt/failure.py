"""What went wrong, as one of fluid's codes and a sentence."""

import os
import sysconfig
import traceback

from .messages import Refusal, tell

FRAMES = 5
LIBRARIES = (
    os.path.dirname(os.path.realpath(__file__)),
    *(os.path.realpath(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")),
)


def _causes(error):
    chain = []
    while error is not None and not any(error is each for each in chain):
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return chain


def _is_wrapper(error):
    return type(error).__name__ in ("PipelineStepFailed", "ResourceExtractionError")


def _describe_query(error):
    """A database's message may quote a value of a row, so only those about rights and connections are repeated."""
    own = error.orig
    number = own.args[0] if own.args and isinstance(own.args[0], int) else None
    state = getattr(own, "pgcode", None) or getattr(own, "sqlstate", None) or number
    first_line = str(own).strip().split("\n")[0]
    if error.connection_invalidated:
        return {"code": "connection-failed", "message": f"The connection to the database was lost: {first_line}"}
    if state == "42501" or number in (1044, 1142, 1143):
        return {"code": "access-denied", "message": first_line}
    if type(own).__module__ == "sqlite3":
        return {
            "code": "connection-failed" if "locked" in first_line else "query-failed",
            "message": f"SQLite: {first_line}",
        }
    message = f"The database gave the error {state or type(own).__name__}, whose text may quote a value and is hidden."
    return {"code": "query-failed", "message": message}


def _describe(chain):
    for error in chain:
        if isinstance(error, Refusal):
            return error.told
        if hasattr(error, "connection_invalidated"):
            return _describe_query(error)
    error = next((each for each in chain if not _is_wrapper(each)), chain[0])
    name = type(error).__name__
    if isinstance(error, ModuleNotFoundError) or name == "MissingDependencyException":
        lacking = next((each.name for each in chain if isinstance(each, ModuleNotFoundError)), None)
        return {"code": "missing-package", "message": f"lacks {lacking or 'a package'}.", "module": lacking}
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403) or isinstance(error, PermissionError):
        code = "access-denied"
    elif name in ("ConnectionError", "ConnectTimeout", "ReadTimeout", "SSLError", "EndpointConnectionError"):
        code = "connection-failed"
    elif name in ("DictValidationException", "ConfigFieldMissingException"):
        code = "invalid-contract"
    else:
        code = "runner-failed"
    lines = [line.strip() for line in str(error).split("\n") if line.strip()]
    return {"code": code, "message": f"{name}: {' '.join(lines[:4])}"}


def tell_failure(error, stream):
    """The log gets the places in the user's own code, without their text, which may hold a secret."""
    chain = _causes(error)
    frames = [frame for each in chain for frame in traceback.extract_tb(each.__traceback__)]
    own = [each for each in frames if not os.path.realpath(each.filename).startswith(LIBRARIES)]
    for frame in [each for each in own if not each.filename.startswith("<")][-FRAMES:]:
        print(f"at {frame.name} ({frame.filename}:{frame.lineno})")
    tell("FAILURE", **_describe(chain), stream=stream)
