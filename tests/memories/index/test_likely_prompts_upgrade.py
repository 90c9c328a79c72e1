from importlib import import_module

from django.apps import apps

from memories.index.models import Posting, Stale, ViewVector, WrittenViews
from memories.index.postings import refresh_postings
from memories.index.views import ViewKind, source_digest, text_digest
from memories.index.words import terms
from memories.models import Node
from tests.support.worker import catch_up

GIST, QUESTION = "Birds live in the tower.", "where do falcons sleep"


def test_what_the_view_llm_wrote_before_carries_over_without_a_call(api, endpoint):
    api.create("notes://1", "Kestrels nest up there.")
    catch_up()
    node, plain = Node.objects.get(), ViewVector.objects.values("space_id", "node_id", "hubness", "vector")[0]
    WrittenViews.objects.create(node=node, source=source_digest(node), gists=[GIST], questions=[QUESTION])
    for text in (GIST, QUESTION):
        ViewVector.objects.create(kind=ViewKind.WRITTEN, digest=text_digest(text), **plain)

    import_module("memories.migrations.0007_likely_prompts").questions_become_likely_prompts(apps, None)
    refresh_postings()

    kinds = dict(ViewVector.objects.values_list("digest", "kind"))
    assert (kinds[text_digest(GIST)], kinds[text_digest(QUESTION)]) == (ViewKind.WRITTEN, ViewKind.LIKELY)
    assert not Stale.objects.exists()
    assert set(terms(QUESTION)) <= set(Posting.objects.values_list("term", flat=True))
