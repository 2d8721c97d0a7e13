"""Files, found and fetched by dlt's filesystem. fluid parses them, since dlt's readers guess types and round."""

import glob
import hashlib
import os
import posixpath
from pathlib import Path

import dlt

from . import messages

BYTES_AT_ONCE = 1 << 20


def _stamp(file):
    version = f"{file['file_url']}\n{file['modification_date']}\n{file['size_in_bytes']}"
    return hashlib.sha256(version.encode("utf-8", "surrogateescape")).hexdigest()[:24]


def _is_hidden(file):
    return any(step.startswith((".", "_")) and "=" not in step for step in file["relative_path"].split("/"))


def _here(filesystem, settings):
    """The files of this machine that fluid has found. One search lists all of a depth and an extension."""
    paths, folder, listed = settings["paths"], settings["folder"], {}
    for path in paths:
        steps = Path(path).relative_to(folder).parts
        alike = os.path.join(glob.escape(folder), *["*"] * len(steps)) + glob.escape(Path(path).suffix)
        for pattern in [alike] * (len(paths) > 1) + [glob.escape(path)]:
            if path not in listed:
                listed.update((file.local_file_path, file) for file in filesystem(folder, file_glob=pattern))
        if path not in listed:
            raise messages.Refusal("file-not-found", f"dlt did not find {path}.")
    return [listed[path] for path in paths]


def _own(files, name):
    """Where several streams share a folder, each has the files or the folder that bear its name."""
    return [
        file
        for file in files
        if any(step == name or step.startswith(name + ".") for step in file["relative_path"].split("/"))
    ]


def _fetch(file, folder):
    os.makedirs(folder)
    path = os.path.join(folder, posixpath.basename(file["relative_path"]))
    with file.open(compression="disable") as source, open(path, "wb") as copy:
        while chunk := source.read(BYTES_AT_ONCE):
            copy.write(chunk)
            messages.show_life()
    return path


class Source:
    def __init__(self, settings):
        self._credentials = {"credentials": settings["credentials"]} if settings["credentials"] else {}

    def _list(self, settings):
        from dlt.sources.filesystem import filesystem

        if "paths" in settings:
            return _here(filesystem, settings)
        for folder, pattern in settings["searches"]:
            found = filesystem(folder, file_glob=pattern, **self._credentials)
            files = [file for file in found if file["relative_path"] == pattern or not _is_hidden(file)]
            if files:
                return sorted(files, key=lambda file: file["file_url"])
        return []

    def open(self, stream):
        settings, name = stream["settings"], stream["name"]
        found = self._list(settings)
        files = _own(found, name) if settings["isShared"] else found
        if not files:
            which = f" that is named after the stream {name}" if found else ""
            raise messages.Refusal("file-not-found", f"There is no file at {settings['shown']}{which}.")
        folders = {
            step.partition("=")[0] for file in files for step in file["relative_path"].split("/")[:-1] if "=" in step
        }
        for column in [] if "paths" in settings else stream["columns"]:
            if column["name"] in folders:
                messages.warn(f"With dlt, {column['name']} is not read from the names of folders in a bucket.")
        facts = {"files": [], "bytes": 0}

        # dlt's incremental on the time of writing would miss a file that is moved in with an earlier one.
        @dlt.resource(name="files")
        def unread():
            state = dlt.current.resource_state()
            seen = set(state.get("read", []))
            unseen = [file for file in files if _stamp(file) not in seen]
            # A file that has changed or gone may share rows with any other, so then all are read.
            are_new = len(seen) > 0 and len(files) - len(unseen) == len(seen)
            for index, file in enumerate(unseen if are_new else files):
                folder = os.path.join(stream["folder"], str(index))
                path = file.local_file_path if "paths" in settings else _fetch(file, folder)
                facts["files"].append({"path": path, "label": file["relative_path"]})
                facts["bytes"] += file["size_in_bytes"] or 0
            facts["areNew"] = are_new
            state["read"] = [_stamp(file) for file in files]
            yield []

        return unread, unread, facts
