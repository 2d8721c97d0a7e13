"""The user's own source: a file, a package or an installed module."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
import types

import dlt
from dlt.extract import DltResource, DltSource
from dlt.extract.reference import SourceFactory

from . import messages

PACKAGE = "fluid_sources"


def _load(path):
    """dlt finds a source's settings by the last name of its module, which here hides no library of that name."""
    folder, name = os.path.split(path.removesuffix(".py"))
    sys.path.append(folder)
    sys.modules[PACKAGE] = types.ModuleType(PACKAGE)
    sys.modules[PACKAGE].__path__ = [folder]
    file = os.path.join(path, "__init__.py") if os.path.isdir(path) else path
    spec = importlib.util.spec_from_file_location(PACKAGE + "." + re.sub(r"\W", "_", name), file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _import(name):
    sys.path.append(os.getcwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not (name + ".").startswith(f"{error.name}."):
            raise
        message = f"{name} is no file or folder beside the contract, and no module that {sys.executable} has."
        raise messages.Refusal("file-not-found", message) from None


def _pick(stream, offered, owner):
    name = stream["name"]
    for found in (
        [each for each in offered if each == name],
        [each for each in offered if each.lower() == name.lower()],
        offered if stream["settings"]["takesAny"] else [],
    ):
        if len(found) == 1:
            return found[0]
    raise messages.Refusal("unknown-name", f"{owner} has no resource {name}.", wanted=name, offered=offered)


class Source:
    def __init__(self, settings):
        self._settings = settings
        self._module = _load(settings["path"]) if settings.get("path") else _import(settings["module"])

    def _entry(self, stream):
        """The function that is named, else `source`, else the only source, else the stream's resource."""
        shown, named = self._settings["module"], self._settings.get("function")
        members = vars(self._module)
        sources = {name: each for name, each in members.items() if isinstance(each, (SourceFactory, DltSource))}
        resources = {each.name: each for each in members.values() if isinstance(each, DltResource)}
        if named:
            if callable(members.get(named)) or named in sources:
                return members[named]
            offered = [*sources, *resources]
            raise messages.Refusal("unknown-name", f"{shown} has no function {named}.", wanted=named, offered=offered)
        if callable(members.get("source")) and members["source"] is not dlt.source:
            return members["source"]
        # One that is imported, such as dlt's sql_database, is there to be built on.
        own = [name for name, each in sources.items() if not getattr(each, "__module__", "").startswith("dlt.sources")]
        if len(own) == 1:
            return sources[own[0]]
        if own:
            message = f"{shown} has several sources: {', '.join(own)}. Name one, as in {shown}:{own[0]}."
            raise messages.Refusal("ambiguous-input", message)
        if not resources:
            raise messages.Refusal("invalid-contract", f"{shown} has no @dlt.source, @dlt.resource or function source.")
        return resources[_pick(stream, list(resources), shown)]

    def _arguments(self, entry):
        """The connection's keys go to the parameters of their names, and a bare secret to the one that wants one."""
        settings = self._settings
        is_bound = isinstance(entry, DltSource) or isinstance(entry, DltResource) and entry.args_bound
        parameters = {} if is_bound else inspect.signature(entry).parameters
        takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        given = {key: value for key, value in settings["connection"].items() if takes_all or key in parameters}
        for key in settings["arguments"]:
            if not takes_all and key not in parameters:
                message = f"The source takes no argument {key}."
                raise messages.Refusal("unknown-name", message, wanted=key, offered=list(parameters))
        given.update(settings["arguments"])
        for key in set(settings["stated"]) - set(given):
            messages.report(f"source.connection.{key}", f"The source has no parameter {key}.")
        if settings.get("secret") is not None:
            wanting = [
                key for key, each in parameters.items() if each.default is dlt.secrets.value and key not in given
            ]
            if len(wanting) != 1:
                raise messages.Refusal(
                    "invalid-contract",
                    "connection.secretRef needs exactly one parameter whose default is dlt.secrets.value. "
                    "Or give it to one by name, as in api_key: { secretRef: ... }.",
                )
            given[wanting[0]] = settings["secret"]
        return None if is_bound else given

    def open(self, stream):
        entry = self._entry(stream)
        arguments = self._arguments(entry)
        made = entry if arguments is None else entry(**arguments)
        if not isinstance(made, DltSource):
            resources = [made] if isinstance(made, DltResource) else made
            if inspect.isgenerator(made):
                resources = list(made)
            if not isinstance(resources, (list, tuple)) or not all(isinstance(each, DltResource) for each in resources):
                message = f"The source gave a {type(made).__name__}, and no dlt source or resource."
                raise messages.Refusal("invalid-contract", message)
            section = self._module.__name__.rpartition(".")[2]
            made = DltSource(dlt.Schema("source"), section, resources)
        selected = list(made.selected_resources)
        is_offered = stream["name"].lower() in [name.lower() for name in made.resources]
        name = _pick(stream, list(made.resources) if is_offered else selected, self._settings["module"])
        # This is a copy, so a source that the module made once can serve each stream.
        source = made.with_resources(name)
        return source, source.resources[name], {}
