"""The settings, which are read from `curator.toml` in the working folder."""

import os
import re
import tomllib
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Any

import msgspec

from curator.formats.link_rules import LinkRule
from curator.formats.logs.layouts import Layout
from curator.formats.logs.reading_rules import ReadingRules
from curator.formats.logs.records.json_keys import JsonKeys, check_key_tables
from curator.formats.typed_times import read_zone
from curator.ingest.named_logs import NamedLog, all_redacting, check_logs
from curator.maintenance.policies import UpkeepSettings
from curator.model.errors import BadInput, CuratorError
from curator.model.signatures import Keys
from curator.tokens import read_secret

SETTINGS_FILE = Path("curator.toml")
DEFAULT_PORT = 8642

_is_variable = re.compile(r"[A-Z][A-Z0-9]*_[A-Z0-9_]*|[A-Z]{1,12}").fullmatch


class Signing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # For each service, the environment variables that hold its keys.
    keys: dict[str, str | list[str]]
    require: bool = True

    def read_keys(self) -> Keys:
        by_service = {
            service: [
                _key_in(name, service) for name in ([names] if isinstance(names, str) else names)
            ]
            for service, names in self.keys.items()
        }
        return Keys(by_service, self.require)


def _key_in(variable: str, service: str) -> bytes:
    place = f"{SETTINGS_FILE}: signing.keys: {service}:"
    if not _is_variable(variable):  # it may be the key itself, so it is not shown
        raise CuratorError(f"{place} give the name of a variable, such as SHOP_KEY, and not a key.")
    if not (key := read_secret(variable)):
        raise CuratorError(f"{place} neither {variable} nor {variable}_FILE is set.")
    return key.encode()


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    db: str = "curator.db"
    graph: str | None = None
    timezone: str | None = None
    layouts: list[Layout] = []
    json_keys: list[JsonKeys] = []
    links: list[LinkRule] = []
    rules: str | None = None
    # The URL at which people reach `curator serve`.
    url: Annotated[str, msgspec.Meta(pattern=r"^https?://\S+$")] | None = None
    signing: Signing | None = None
    redact: str | list[str] = []
    logs: dict[str, NamedLog] = {}
    upkeep: UpkeepSettings = UpkeepSettings()

    @property
    def reading_rules(self) -> ReadingRules:
        return ReadingRules(self.layouts, self.json_keys, self.links)

    @property
    def rules_path(self) -> Path | None:
        return Path(self.rules).expanduser() if self.rules else None

    @property
    def explorer(self) -> str:
        """Return the explorer's URL, for links."""
        server = self.db if is_server_url(self.db) else f"http://127.0.0.1:{DEFAULT_PORT}"
        return f"{(self.url or server).rstrip('/')}/ui/"

    @property
    def redacts(self) -> bool:
        """Return whether any log has a pattern to redact."""
        return any(log.redact for log in self.logs.values())

    @property
    def store_urls(self) -> tuple[str, str | None]:
        """Return `db` and `graph` as `connect` takes them, with `~` expanded."""
        return os.path.expanduser(self.db), self.graph and os.path.expanduser(self.graph)

    def with_store(self, db: str | None, graph: str | None) -> "Settings":
        """Apply `--db` and `--graph`. The `graph` setting is ignored if the store is a server."""
        db = db or self.db
        if graph and is_server_url(db):
            raise CuratorError("A server knows where its graph is. Give its URL with no --graph.")
        return msgspec.structs.replace(self, db=db, graph=graph or self.graph)

    @property
    def zone(self) -> tzinfo | None:
        """Return the configured time zone, or None for this machine's."""
        return read_zone(self.timezone) if self.timezone else None


def is_server_url(db: str) -> bool:
    return db.lower().startswith(("http://", "https://"))


def load_settings() -> Settings:
    if not SETTINGS_FILE.exists():
        return Settings()
    try:
        settings = _settings_in(tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig")))
        if settings.timezone:
            read_zone(settings.timezone)
        settings.reading_rules.checked()
        check_logs(settings.logs)
        settings.upkeep.check()
        if settings.redact:
            logs = all_redacting(settings.logs, settings.redact)
            settings = msgspec.structs.replace(settings, logs=logs)
    except UnicodeDecodeError:
        raise CuratorError(f"{SETTINGS_FILE} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, msgspec.ValidationError) as error:
        hint = ". Put a pattern in 'single quotes'." if "Unescaped" in str(error) else ""
        raise CuratorError(f"{SETTINGS_FILE}: {error}{hint}") from None
    return settings


def _settings_in(given: dict[str, Any]) -> Settings:
    logs = given.get("logs")
    for name, table in logs.items() if isinstance(logs, dict) else ():
        _check_table(f"logs.{name}", table, NamedLog)
    _check_table("upkeep", given.get("upkeep", {}), UpkeepSettings)
    check_key_tables(given.get("json_keys", []))
    return msgspec.convert(given, Settings)


def _check_table(name: str, table: object, shape: type[msgspec.Struct]) -> None:
    """Check a table's keys and values, as msgspec's errors name neither the log nor valid keys."""
    if not isinstance(table, dict):
        raise BadInput(f"{name} must be a table, under a heading such as [logs.default].")
    keys = shape.__struct_fields__
    for key, value in table.items():
        if key not in keys:
            raise BadInput(f"{name}: there is no key {key!r}. Choose from {', '.join(keys)}.")
        if isinstance(value, int | float):
            raise BadInput(f'{name}.{key} must be text in quotes, such as "30d" or "500MB".')
