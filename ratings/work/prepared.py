"""Queries for the pages that raters load all day. Building one takes longer than running it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)
_STAND_IN = 2**31 - 1


class PreparedQuery:
    """`build` gives the query's `values_list` for a value. Its SQL is made once."""

    def __init__(self, build: Callable[[Any], QuerySet[Any, Any]]) -> None:
        self._build = build

    @cached_property
    def _compiled(self) -> tuple[str, tuple[Any, ...], Any]:
        compiler = self._build(_STAND_IN)[:1].query.get_compiler(connection.alias)
        sql, parameters = compiler.as_sql()
        return sql, parameters, compiler.get_converters([each[0] for each in compiler.select])

    def first(self, value: str | int) -> list[Any] | None:
        sql, parameters, converters = self._compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [value if str(p) == str(_STAND_IN) else p for p in parameters])
            if (found := cursor.fetchone()) is None:
                return None
        row = list(found)
        for place, (functions, column) in converters.items():
            for convert in functions:
                row[place] = convert(row[place], column, connection)
        return row


class Lookup(Generic[Row]):
    """Finds one row by a unique field. With `only`, other fields are loaded when they are used."""

    def __init__(self, rows: QuerySet[Row], by: str, *, only: str = "") -> None:
        self._model, wanted = rows.model, {"id", *only.split()}
        fields = self._model._meta.concrete_fields
        self._names = [each.attname for each in fields if not only or each.name in wanted]
        self._query = PreparedQuery(lambda key: rows.filter(**{by: key}).values_list(*self._names))

    def find(self, key: str | int) -> Row | None:
        row = self._query.first(key)
        return self._model.from_db(connection.alias, self._names, row) if row else None


def update_if(model: type[Model], changes: Mapping[str, Any], **conditions: Any) -> bool:
    """Whether any row had those values, and was changed. All are the model's own plain fields."""
    quote, values = connection.ops.quote_name, [*changes.items(), *conditions.items()]
    fields: list[Any] = [model._meta.get_field(name) for name, _ in values]
    parts = [f"{quote(each.column)} = %s" for each in fields]
    assigned, wanted = ", ".join(parts[: len(changes)]), " AND ".join(parts[len(changes) :])
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {quote(model._meta.db_table)} SET {assigned} WHERE {wanted}",  # noqa: S608
            [f.get_db_prep_save(v, connection) for f, (_, v) in zip(fields, values, strict=True)],
        )
        return bool(cursor.rowcount)
