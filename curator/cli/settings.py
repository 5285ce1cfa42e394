"""`curator.toml` in the working folder."""

import tomllib
from datetime import tzinfo
from pathlib import Path

import msgspec

from curator.formats.logs.layouts import Layout
from curator.formats.logs.timestamps import read_zone
from curator.model.errors import CuratorError

SETTINGS_FILE = Path("curator.toml")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    db: str = "curator.db"
    graph: str | None = None
    timezone: str | None = None
    layouts: list[Layout] = []

    @property
    def zone(self) -> tzinfo | None:
        """None is this machine's zone."""
        return read_zone(self.timezone) if self.timezone else None


def load_settings() -> Settings:
    if not SETTINGS_FILE.exists():
        return Settings()
    try:
        settings = msgspec.convert(tomllib.loads(SETTINGS_FILE.read_text("utf-8-sig")), Settings)
        if settings.timezone:
            read_zone(settings.timezone)
        for layout in settings.layouts:
            layout.checked()
    except UnicodeDecodeError:
        raise CuratorError(f"{SETTINGS_FILE} is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise CuratorError(f"{SETTINGS_FILE}: {error}") from None
    return settings
