import hashlib

from django.db import migrations


def hash_tokens(apps, schema_editor):
    tokens = apps.get_model("authtoken", "Token").objects
    for key in list(tokens.exclude(key__startswith="#").values_list("key", flat=True)):
        tokens.filter(key=key).update(key="#" + hashlib.sha256(key.encode()).hexdigest()[:39])


class Migration(migrations.Migration):
    dependencies = [
        ("authtoken", "0001_initial"),
        ("medley_site", "0002_forms_links_and_mail"),
    ]

    operations = [migrations.RunPython(hash_tokens, migrations.RunPython.noop)]
