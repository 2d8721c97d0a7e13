"""Runs dlt for fluid. The job is JSON on standard input, and each line of standard output is a message of JSON."""

import importlib
import json
import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))


def own_module(name):
    """Imports one of these files, so that none of them hides a library and no cache is written among them."""
    before = sys.dont_write_bytecode
    sys.path.insert(0, os.path.dirname(HERE))
    sys.dont_write_bytecode = True
    try:
        return importlib.import_module("fluid_dlt." + name)
    finally:
        sys.dont_write_bytecode = before
        sys.path.pop(0)


def main():
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) != HERE]
    job = json.loads(sys.stdin.buffer.read())
    messages = own_module("messages")
    stream = {}
    try:
        import dlt

        messages.require_version(dlt.__version__)
        messages.pass_on_warnings()
        own_module("secrets").tell_secrets()
        source = own_module(job["source"]).Source(job["settings"])
        for stream in job["streams"]:
            own_module("extract").extract(job, source, stream)
        messages.tell("END")
    except BaseException as error:
        own_module("failure").tell_failure(error, stream.get("name"))
    sys.stdout.flush()
    sys.stderr.flush()
    # A thread that a source has left running would keep Python from ending.
    os._exit(0)


main()
