"""What fluid is told. Importing this takes standard output, so that whatever a source prints goes to the log."""
import json
import logging
import os
import sys
import sysconfig
import threading
import time
import traceback

OLDEST = (1, 31)
FRAMES = 5
LIBRARIES = (
    os.path.dirname(os.path.realpath(__file__)),
    *(os.path.realpath(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")),
)

_channel = os.fdopen(os.dup(1), "w", encoding="ascii")
os.dup2(2, 1)
sys.stdout = sys.stderr
_lock = threading.Lock()
_last_told = 0.0


class Refusal(Exception):
    """A failure that is expected. `code` is one of fluid's, and `more` goes into the message as it is."""

    def __init__(self, code, message, **more):
        super().__init__(message)
        self.told = {"code": code, "message": message, **more}


def tell(kind, **fields):
    global _last_told
    with _lock:
        _channel.write(json.dumps({"type": kind, **fields}) + "\n")
        _channel.flush()
        _last_told = time.monotonic()


def show_life():
    if time.monotonic() - _last_told > 0.25:
        tell("ALIVE")


def warn(message):
    tell("WARNING", message=message)


def report(key, reason):
    tell("UNENFORCED", key=key, message=reason)


def require_version(version):
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST:
        raise Refusal("missing-package", f"has dlt {version}, and {OLDEST[0]}.{OLDEST[1]} or later is needed.")


def pass_on_warnings():
    """dlt only warns of some things that lose rows, such as paging that it could not make out."""

    def take(record):
        if record.levelno >= logging.WARNING:
            warn("dlt: " + record.getMessage().strip().split("\n")[0])
        return record.levelno < logging.WARNING

    logging.getLogger("dlt").addFilter(take)


def _causes(error):
    chain = []
    while error is not None and not any(error is each for each in chain):
        chain.append(error)
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return chain


def _is_wrapper(error):
    return type(error).__name__ in ("PipelineStepFailed", "ResourceExtractionError")


def _describe(chain):
    for error in chain:
        if isinstance(error, Refusal):
            return error.told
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


def tell_failure(error):
    """The log gets the places in the user's own code, without their text, which may hold a secret."""
    chain = _causes(error)
    frames = [frame for each in chain for frame in traceback.extract_tb(each.__traceback__)]
    own = [each for each in frames if not os.path.realpath(each.filename).startswith(LIBRARIES)]
    for frame in [each for each in own if not each.filename.startswith("<")][-FRAMES:]:
        print(f"at {frame.name} ({frame.filename}:{frame.lineno})")
    tell("FAILURE", **_describe(chain))
