"""The secrets that dlt finds by itself, in secrets.toml and in its variables, of which fluid would not know."""

import os
import re

import dlt
import tomlkit

from . import messages

SECRET_KEY = re.compile(r"(password|passphrase|secret|token|key|credentials)$", re.IGNORECASE)


def _secrets_in(value, key=""):
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _secrets_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _secrets_in(each, key)
    elif isinstance(value, str) and SECRET_KEY.search(key):
        yield str(value)


def tell_secrets():
    files = [tomlkit.parse(each.to_toml()) for each in dlt.secrets.config_providers if hasattr(each, "to_toml")]
    variables = {name: value for name, value in os.environ.items() if "__" in name}
    messages.tell("SECRETS", values=list(_secrets_in([*files, variables])))
