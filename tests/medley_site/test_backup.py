import json
import stat
import threading
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection
from rest_framework.authtoken.models import Token

from medley_site.models import Backup
from medley_site.storage import backup, schema
from ratings.models import StoredReport, Study

AWKWARD = 'a "quoted" line\nand ünïcode \U0001f600 \\ %s'


def everything():
    models = schema.data_models(schema.known())
    return {schema.label(m): list(m._base_manager.order_by("pk").values()) for m in models}


def empty_the_database():
    call_command("flush", interactive=False)


@pytest.fixture
def saved(transactional_db, researcher, researcher_client, tmp_path):
    study = Study.objects.create(
        slug="kept", title=AWKWARD, owner=researcher, rubric_json={"a": [AWKWARD, 0.1, None]}
    )
    study.collaborators.add(researcher)
    StoredReport.objects.create(study=study, bundle=bytes(range(256)))
    Token.objects.create(user=researcher)
    Token.objects.update(created=datetime(2020, 1, 2, 3, 4, 5, 678901, UTC))
    call_command("backup", tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def rewritten(path, name, change):
    with ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for each, content in members.items():
            archive.writestr(each, change(content) if each == name else content)


def test_every_table_but_live_workers_and_unconfirmed_uploads_is_backed_up():
    ours = {
        schema.label(model)
        for app in ("benchmark", "ratings")
        for model in apps.get_app_config(app).get_models(include_auto_created=True)
    }
    saved = {schema.label(model) for model in schema.data_models(schema.known())}
    assert ours - saved == {
        f"benchmark.{name}" for name in ("worker", "import", "importfile", "filepart")
    }


def test_a_restore_gives_back_every_value_and_sign_in(saved, researcher_client):
    before = everything()
    empty_the_database()
    call_command("restore", saved)

    assert everything() == before
    assert researcher_client.get("/account/").status_code == 200
    assert User.objects.create(username="later").pk > before["auth.user"][0]["id"]


def test_a_nul_that_sqlite_took_does_not_stop_a_restore(saved):
    rewritten(saved, backup.member(Study), lambda rows: rows.replace(b"quoted", b"nul\\u0000"))
    empty_the_database()
    call_command("restore", saved)
    study, kept = Study.objects.get(), "\0" if connection.vendor == "sqlite" else "\ufffd"
    assert study.title == study.rubric_json["a"][0] == AWKWARD.replace("quoted", f"nul{kept}")


def test_a_backup_is_private_noted_and_never_overwritten(saved):
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert Backup.objects.get().size == saved.stat().st_size
    with pytest.raises(CommandError, match="exists already"):
        call_command("backup", saved)


def test_writes_go_on_during_a_backup_and_stay_out_of_it(saved, tmp_path, monkeypatch):
    write_table = backup._write_table

    def add_a_user():
        User.objects.create(username=f"user{User.objects.count()}")
        connection.close()

    def write_table_while_others_write(archive, model):
        writer = threading.Thread(target=add_a_user)
        writer.start()
        writer.join()
        return write_table(archive, model)

    monkeypatch.setattr(backup, "_write_table", write_table_while_others_write)
    manifest = backup.write_backup(path=tmp_path / "busy.zip")
    assert manifest.tables["auth.user"].rows == 1
    assert User.objects.count() == 1 + len(manifest.tables)


def test_a_home_with_data_is_refused(saved):
    before = everything()
    with pytest.raises(CommandError, match="already holds data"):
        call_command("restore", saved)
    assert everything() == before


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-200])


def flip_a_bit(path):
    with ZipFile(path) as archive:
        table = archive.getinfo("tables/ratings.study.jsonl")
    content = bytearray(path.read_bytes())
    content[table.header_offset + len(table.FileHeader()) + table.compress_size // 2] ^= 1
    path.write_bytes(content)


def lose_a_row(path):
    rewritten(path, "tables/sessions.session.jsonl", lambda _: b"")


def break_a_reference(path):
    rewritten(path, "tables/auth.user.jsonl", lambda row: b"[9" + row[1:])


def come_from_the_future(path):
    later = {"migrations": [["ratings", "9999_later"]]}
    rewritten(path, "manifest.json", lambda text: json.dumps(json.loads(text) | later))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (cut_short, "damaged"),
        (flip_a_bit, "damaged"),
        (lose_a_row, "0 rows, not 1"),
        (break_a_reference, "Nothing was restored"),
        (come_from_the_future, "newer"),
    ],
)
def test_a_spoilt_file_is_refused_and_leaves_nothing(saved, spoil, cause):
    spoil(saved)
    empty_the_database()
    with pytest.raises(CommandError, match=cause):
        call_command("restore", saved)
    assert not any(everything().values())


def test_an_upgrade_first_saves_a_backup_that_the_new_release_can_restore(medley, tmp_path):
    medley("admin", "keeper")
    medley("migrate", "authtoken", "zero")
    assert "Its earlier state is in" in medley("prepare_database").stderr
    [before_upgrade] = (medley.home / "backups").iterdir()

    elsewhere = {"MEDLEY_HOME": str(tmp_path / "elsewhere")}
    medley("prepare_database", env=elsewhere)
    medley("restore", before_upgrade, env=elsewhere)
    medley("migrate", "--check", env=elsewhere)
    assert "'keeper'" in medley("admin", env=elsewhere).stderr
    assert (tmp_path / "elsewhere/secret_key").read_text() == (
        medley.home / "secret_key"
    ).read_text()
