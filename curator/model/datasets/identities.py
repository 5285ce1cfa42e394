"""Matches the different names that producers give to one dataset."""

import re

_SCHEMES = {
    **dict.fromkeys(("s3a", "s3n"), "s3"),
    "gcs": "gs",
    "abfs": "abfss",
    "wasb": "wasbs",
    "postgresql": "postgres",
    "sqlserver": "mssql",
}
_DEFAULT_PORTS = {"postgres": 5432, "mysql": 3306, "mssql": 1433, "redshift": 5439, "kafka": 9092}
# Unless they are quoted, these systems' table names mean the same in any letter case.
_ANY_CASE = {"awsathena", "db2", "duckdb", "hive", "mssql", "oracle", "redshift", "snowflake"}
_ANY_CASE |= {"teradata", "trino"}
# A dot in these names comes before a file's extension, and not after a schema.
_FILE_SYSTEMS = {
    "abfss",
    "dbfs",
    "file",
    "ftp",
    "gs",
    "hdfs",
    "http",
    "https",
    "s3",
    "sftp",
    "wasbs",
}

_local_file = re.compile(r"^file:(?://localhost/|/(?!/))")
_parts = re.compile(r"[^:/]*://([^/]*)(.*)", re.DOTALL).fullmatch


def dataset_id(namespace: str, name: str) -> str:
    if "://" not in namespace:
        return f"{namespace}://{name}"
    return f"{namespace.removesuffix('/')}/{name.removeprefix('/')}"


def identity_of(id: str) -> str:
    """Return one spelling for all the ids that mean this dataset."""
    # Spark writes `file:/tmp/a`, and others `file:///tmp/a`.
    if not (match := _parts(_local_file.sub("file:///", id))):
        return id
    scheme, host, path = _scheme(id), match[1], match[2].rstrip("/")
    spelt = f"{scheme}://{host.removesuffix(f':{_DEFAULT_PORTS.get(scheme)}')}{path}"
    return spelt.replace('"', "").lower() if scheme in _ANY_CASE else spelt


def short_names(namespace: str, name: str) -> list[str]:
    """Return a table's name and its suffixes in lower case, such as `main.revenue`, `revenue`."""
    if _scheme(dataset_id(namespace, name)) in _FILE_SYSTEMS:
        return []
    return table_suffixes(name)


def table_suffixes(name: str) -> list[str]:
    parts = name.replace('"', "").lower().rpartition("/")[2].split(".")
    return [".".join(parts[start:]) for start in range(len(parts)) if parts[start]][-4:]


def _scheme(id: str) -> str:
    scheme = id.partition(":")[0].lower()
    return _SCHEMES.get(scheme, scheme)
