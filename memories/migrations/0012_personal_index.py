import django.db.models.deletion
from django.db import migrations, models

# The terms of personal memories move to their person's end of the shelf at once, so that nobody else meets them.
TO_THEIR_ENDS = [
    """
    create temporary table moving on commit drop as
    select node_id, person_id, shelf, terms, '@' || person_id || '/' as own_end
    from memories_storedterms join memories_node on id = node_id where person_id is not null
    """,
    """
    insert into memories_termcount (term, nodes)
    select prefix || shelf || term, sum(change) from moving,
        unnest(array[''] || string_to_array(terms, ' ')) as term,
        lateral (values ('', -1), (own_end, 1)) as sides (prefix, change)
    group by 1 on conflict (term) do update set nodes = memories_termcount.nodes + excluded.nodes
    """,
    "delete from memories_termcount where nodes = 0",
    "update memories_posting p set term = own_end || term from moving where p.node_id = moving.node_id",
    "update memories_storedterms s set shelf = own_end || s.shelf from moving where s.node_id = moving.node_id",
    "update memories_viewvector v set person_id = moving.person_id from moving where v.node_id = moving.node_id",
    "set constraints all immediate",
]


class Migration(migrations.Migration):
    dependencies = [("memories", "0011_people")]

    operations = [
        migrations.AddField(
            model_name="viewvector",
            name="person",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="access.person",
            ),
        ),
        migrations.RunSQL([*TO_THEIR_ENDS], "update memories_storedterms set recipe = 0 where shelf like '@%'"),
        migrations.AddIndex(
            model_name="viewvector",
            index=models.Index(
                condition=models.Q(("person__isnull", False)), fields=["person", "space"], name="view_vector_by_person"
            ),
        ),
    ]
