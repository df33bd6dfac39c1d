"""Runs a condition in real databases. `.ci/servers` starts the two that need a server."""

import os
import sqlite3

import duckdb

TYPES = {
    "double": "DOUBLE PRECISION",
    "float": "FLOAT4",
    "int64": "BIGINT",
    "int32": "INTEGER",
    "bool": "BOOLEAN",
    "string": "TEXT",
    "date32[day]": "DATE",
    "timestamp[us]": "TIMESTAMP",
    "timestamp[us, tz=Asia/Kolkata]": "TIMESTAMPTZ",
    "time64[us]": "TIME",
}
DIALECTS = ["sqlite", "duckdb"] + [
    name for name in ("postgres", "mysql") if f"MDNF_{name.upper()}_PORT" in os.environ
]


def connect(dialect):
    if dialect in ("sqlite", "duckdb"):
        return (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")
    address = {"host": "127.0.0.1", "port": int(os.environ[f"MDNF_{dialect.upper()}_PORT"])}
    if dialect == "postgres":
        import psycopg

        return psycopg.connect(**address, user="mdnf", dbname="postgres")
    import pymysql

    return pymysql.connect(**address, user="root", database="mysql")


def selected(dialect, table, condition):
    """Whether `condition` holds for each row of a PyArrow table."""
    mark = "`" if dialect == "mysql" else '"'
    own = {"TIMESTAMP": "DATETIME(6)", "TIMESTAMPTZ": "DATETIME(6)"} if dialect == "mysql" else {}
    columns = ["place INTEGER"]
    for field in table.schema:
        kind = TYPES[str(field.type)]
        columns.append(f"{mark}{field.name.replace(mark, 2 * mark)}{mark} {own.get(kind, kind)}")

    def stored(cell):
        if dialect == "mysql" and getattr(cell, "tzinfo", None):
            return (cell - cell.utcoffset()).replace(tzinfo=None)
        return cell.isoformat() if dialect == "sqlite" and hasattr(cell, "isoformat") else cell

    connection = connect(dialect)
    cursor = connection.cursor()
    cursor.execute(f"CREATE TEMPORARY TABLE t ({', '.join(columns)})")
    if dialect == "duckdb":
        cursor.register("source", table.add_column(0, "place", [range(len(table))]))
        cursor.execute("INSERT INTO t SELECT * FROM source")
    else:
        slots = ", ".join(["?" if dialect == "sqlite" else "%s"] * len(columns))
        rows = [(at, *map(stored, row.values())) for at, row in enumerate(table.to_pylist())]
        cursor.executemany(f"INSERT INTO t VALUES ({slots})", rows)
    found = []
    for test in condition, f"NOT ({condition})":
        cursor.execute(f"SELECT place FROM t WHERE {test}")
        found.append({place for (place,) in cursor.fetchall()})
    connection.close()
    assert found[1] == set(range(len(table))) - found[0]
    return [at in found[0] for at in range(len(table))]
