import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import access.acting


def add_people(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Every account becomes an owner. What is stored is the first person's, who is the account if there is only one."""
    Person = apps.get_model("access", "Person")
    accounts = apps.get_model(settings.AUTH_USER_MODEL).objects.filter(is_staff=True).order_by("pk")
    accounts.update(is_superuser=True)
    first = Person.objects.create(pk=1, name="(server)", is_owner=True, shares_with_llm=True)
    schema_editor.execute("select setval(pg_get_serial_sequence('access_person', 'id'), 1)")
    for account in accounts:
        person = first if len(accounts) == 1 else Person(is_owner=True)
        person.name, person.account = account.username, account
        person.save()
    schema_editor.execute("set constraints all immediate")


class Migration(migrations.Migration):
    dependencies = [
        ("access", "0002_shared_value"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField(unique=True)),
                ("is_owner", models.BooleanField(default=False)),
                (
                    "shares_with_llm",
                    models.BooleanField(default=False, help_text="Their personal memories may go to the view LLM."),
                ),
                (
                    "account",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="person",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RunPython(add_people, migrations.RunPython.noop),
        migrations.AddField(
            model_name="token",
            name="person",
            field=models.ForeignKey(
                db_default=1,
                db_index=False,
                default=access.acting.acting_person,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="access.person",
            ),
        ),
    ]
