"""Versions of the database's layout. A version is a set of applied migrations."""

from collections.abc import Collection
from functools import cache

from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from benchmark.core.errors import UserError

Migration = tuple[str, str]

# Remade by `migrate`, or of no use on another machine.
_NOT_DATA = {
    *("contenttypes", "auth.permission", "auth.group_permissions", "auth.user_user_permissions"),
    *(
        "axes",
        "benchmark.worker",
        "benchmark.import",
        "benchmark.importfile",
        "benchmark.filepart",
        "medley_site.backup",
    ),
    *("benchmark.heldfile", "benchmark.heldupload"),  # as format 2 calls them
}


def applied() -> set[Migration]:
    version = set(MigrationRecorder(connection).applied_migrations())
    if version - known():
        raise UserError("A newer Medley Review has used this database. Upgrade to open it.")
    return version


@cache
def known() -> frozenset[Migration]:
    return frozenset(MigrationLoader(None).graph.nodes)


def create_afresh() -> None:
    """Make today's tables in an empty database. Replaying the migrations is far slower."""
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.managed and not model._meta.proxy:
                editor.create_model(model)
        for app, name in sorted(known()):
            recorder.record_applied(app, name)
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def data_models(version: Collection[Migration]) -> list[type[Model]]:
    """Every table that holds users' data, with the columns that it had in `version`."""
    then = MigrationLoader(None).project_state(sorted(version)).apps
    return [
        model
        for model in then.get_models(include_auto_created=True)
        if not model._meta.proxy and not {model._meta.app_label, label(model)} & _NOT_DATA
    ]


def label(model: type[Model]) -> str:
    return model._meta.label_lower


def move_to(version: Collection[Migration]) -> None:
    """Migrate forwards or backwards until exactly `version` is applied."""
    for backwards in (True, False):
        executor = MigrationExecutor(connection)
        everything = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
        due = applied() - set(version) if backwards else set(version) - applied()
        plan = [(step, backwards) for step, _ in everything if (step.app_label, step.name) in due]
        if plan:
            executor.migrate([], plan=plan[::-1] if backwards else plan)
