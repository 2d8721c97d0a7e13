"""An HTTP API, by dlt's rest_api."""

import functools
import re
from decimal import Decimal
from urllib.parse import urlsplit

from . import messages

LOOPBACK = re.compile(r"localhost|127(\.\d{1,3}){3}|::1")


def _origin(url):
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or {"http": 80, "https": 443}.get(parts.scheme)


def _require_tls(url):
    scheme, host, _ = _origin(url)
    if scheme != "https" and not LOOPBACK.fullmatch(host or ""):
        raise messages.Refusal("usage", f"A login would go to {host} without TLS. Use an https:// address.")


def _within(config, key):
    """The values that a key has, at any depth."""
    if isinstance(config, dict) and key in config:
        yield config[key]
    for each in config.values() if isinstance(config, dict) else config if isinstance(config, list) else []:
        yield from _within(each, key)


def _exactly(response, see):
    try:
        answer = type(response).json(response, parse_float=Decimal)
    except ValueError:
        kind = response.headers.get("content-type", "no type")
        raise messages.Refusal("runner-failed", f"The API's answer ({kind}) is not JSON.") from None
    see(answer)
    return answer


def _session(config, has_login, see):
    """dlt's session, with its retries. It keeps every digit, and takes a login only where the contract points."""
    from dlt.sources.helpers.requests.retry import Client

    session = Client(raise_for_status=False).session
    written = [config["client"]["base_url"], *_within(config, "path"), *_within(config, "endpoint")]
    origins = {_origin(url) for url in written if isinstance(url, str)}
    for url in _within(config, "access_token_url"):
        _require_tls(url)
    send = session.send

    def guarded(request, **options):
        if has_login:
            _require_tls(request.url)
            if _origin(request.url) not in origins:
                where = urlsplit(request.url).netloc.rpartition("@")[2]
                raise messages.Refusal("usage", f"The API points to {where}, where its login must not go.")
        response = send(request, **options)
        response.json = functools.partial(_exactly, response, see)
        messages.show_life()
        return response

    session.send = guarded
    return session


def _selector_of(config, name):
    own = next(each for each in config["resources"] if each["name"] == name)
    endpoints = [each.get("endpoint") for each in (own, config["resource_defaults"])]
    return next((each["data_selector"] for each in endpoints if isinstance(each, dict) and "data_selector" in each), None)


class Source:
    def __init__(self, settings):
        self._has_login = settings["hasLogin"]
        self._unmatched = None

    def _see(self, answer):
        from dlt.common.jsonpath import find_values

        if self._unmatched and find_values(self._unmatched, answer):
            self._unmatched = None

    def finish(self, stream):
        """To dlt, a selector that is misspelt is an API without rows."""
        if self._unmatched:
            messages.warn(f"The data_selector {self._unmatched} of {stream['name']} found nothing in any answer.")

    def open(self, stream):
        from dlt.sources.rest_api import rest_api_source

        config, name = stream["settings"]["config"], stream["settings"]["resource"]
        self._unmatched = _selector_of(config, name)
        config["client"]["session"] = _session(config, self._has_login, self._see)
        source = rest_api_source(config).with_resources(name)
        return source, source.resources[name], {}
