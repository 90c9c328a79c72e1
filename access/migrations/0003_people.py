import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import access.acting


def add_people(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Every account becomes an owner. What is stored is the first person's, who is the account if there is only one."""
    Person = apps.get_model("access", "Person")
    staff = apps.get_model(settings.AUTH_USER_MODEL).objects.filter(is_staff=True)
    staff.update(is_superuser=True)
    accounts = staff.filter(is_active=True).order_by("pk")
    are_several = len(accounts) > 1
    first = Person.objects.create(pk=1, name="(server)", is_owner=True, shares_with_llm=True, is_stand_in=are_several)
    apps.get_model("access", "Token").objects.update(is_unclaimed=are_several)
    schema_editor.execute("select setval(pg_get_serial_sequence('access_person', 'id'), 1)")
    for account in accounts:
        person = Person(is_owner=True) if are_several else first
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
                ("is_stand_in", models.BooleanField(db_default=False, default=False)),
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
        migrations.AddField("token", "is_unclaimed", models.BooleanField(db_default=False, default=False)),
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
        migrations.AddField(
            "token",
            "offered_to",
            models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="access.person",
            ),
        ),
        migrations.AlterField("token", "name", models.TextField()),
        migrations.AddConstraint(
            "token", models.UniqueConstraint(fields=("person", "name"), name="token_name_is_unique_to_person")
        ),
        migrations.AddField(
            "invitation",
            "person",
            models.ForeignKey(
                db_default=1,
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="access.person",
            ),
        ),
        migrations.AddField("invitation", "expires_at", models.DateTimeField(null=True)),
        migrations.CreateModel(
            name="FinalExport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("archive", models.BinaryField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
