"""Refusing requests that a page of another site makes a browser send."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit


def host_name(address: str) -> str:
    """The name in "Example.org:8000" or "https://example.org/", in lower case. It is "" if there is none."""
    try:
        return urlsplit(address if "//" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def foreign_header(host: str | None, origin: str | None, allowed: Collection[str]) -> str | None:
    """The header, "Host" or "Origin", that names a site other than this server. None if neither does.

    A site can point its own name at 127.0.0.1, and is then known only by its Host.
    """
    if host is not None and not (is_loopback(host_name(host)) or host_name(host) in allowed):
        return "Host"
    # A proxy may rewrite Host, so an allowed origin need not equal it.
    if origin is not None and not (origin.partition("://")[2] == host or host_name(origin) in allowed):
        return "Origin"
    return None
