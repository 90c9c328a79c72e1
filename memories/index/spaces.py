"""The life of a space: filled while another serves, then serving, then retired and dropped."""

import json
from dataclasses import asdict
from datetime import timedelta

from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from common.db.locks import Lock, lock_until_commit
from common.db.sql import Read
from common.errors import Conflict
from common.jobs import Cue, announce
from memories.index.graphs import HAS_GRAPH_SQL, drop_graphs
from memories.index.models import Space, Stale, ViewVector
from memories.index.queue import mark_space_stale
from memories.index.views import VIEWS_RECIPE
from memories.models import Node
from providers.embedders.base import LOCAL, EmbedderConfig
from providers.embedders.settings import EMBEDDING, MODEL, embedder_config
from providers.endpoints import without_reply
from providers.troubles import Trouble
from settings_app.declarations import Values
from settings_app.services import change_settings, current_settings

MAX_REFUSED_SHARE = 0.05
RETIRED_GRACE = timedelta(seconds=5)  # for recalls that began before the switch

State = Space.State
SERVING_SPACE = Read(
    f"select {HAS_GRAPH_SQL}, id, uuid, embedder::text, dimension, error, too_slow_for_s from memories_space "
    "where state = 'serving'"
)


def spaces() -> QuerySet[Space]:
    return Space.objects.defer("background")


def serving_space() -> Space | None:
    """With the fields that recall reads."""
    for has_graph, pk, uuid, embedder, *rest in SERVING_SPACE.rows():
        names = ["id", "uuid", "embedder", "dimension", "error", "too_slow_for_s"]
        space = Space.from_db(DEFAULT_DB_ALIAS, names, [pk, uuid, json.loads(embedder), *rest])
        space.has_graph = has_graph
        return space
    return None


def live_spaces() -> tuple[Space | None, Space | None]:
    """The one that serves, and the one that is being filled."""
    by_state = {space.state: space for space in spaces().exclude(state=State.RETIRED)}
    return by_state.get(State.SERVING), by_state.get(State.FILLING)


def is_live(space: Space) -> bool:
    return Space.objects.filter(pk=space.pk).exclude(state=State.RETIRED).exists()


def follow_settings() -> None:
    """Covers a first start, an upgrade, and settings that were changed behind the services' back."""
    serving, filling = live_spaces()
    newest, wanted = filling or serving, embedder_config(current_settings())
    endpoint = serving.config if serving and _leaves_endpoint(serving.config, wanted) else None
    if endpoint and endpoint.model == wanted.model and not (filling and filling.dimension):
        change_settings({}, [MODEL.key])  # `local` was stored beside the endpoint's name for its model
    elif endpoint or newest is None or (newest.config, newest.recipe) != (wanted, VIEWS_RECIPE):
        with transaction.atomic():
            lock_until_commit(Lock.SETTINGS)
            reconcile_spaces(current_settings())


def reconcile_spaces(values: Values, *, afresh: bool = False) -> None:
    """Make sure that the embedder in the settings serves, or will. With `afresh`, fill a new space in any case."""
    lock_until_commit(Lock.LIBRARY)  # a write either marks the new space, or is among the nodes that are marked here
    wanted = embedder_config(values)
    serving, filling = live_spaces()
    if filling and (afresh or not _suits(filling, wanted)):
        retire(filling)
        filling = None
    # One that never worked is no loss. An endpoint must get no more text, even before the local model is ready.
    if serving and not _suits(serving, wanted) and (not serving.dimension or _leaves_endpoint(serving.config, wanted)):
        retire(serving)
        serving = None
    if serving is None and filling:
        _set_state(filling, State.SERVING)
    elif serving is None:
        _create(State.SERVING, wanted)
    elif filling is None and serving.dimension and (afresh or not _suits(serving, wanted)):
        _create(State.FILLING, wanted)
    for space in (serving, filling):
        if space and space.config.identity == wanted.identity:  # a new key or batch size takes effect at once
            Space.objects.filter(pk=space.pk).update(embedder=asdict(wanted), failures=0, retry_at=timezone.now())
    announce(Cue.LIBRARY)


def refusals_in(filling: Space) -> str:
    """Why a filled space must not serve: it lacks more than a few memories that the old one has."""
    failed = Stale.objects.exclude(error="")
    newly = failed.filter(space=filling).exclude(node__in=failed.filter(space__state=State.SERVING).values("node"))
    count = newly.count()
    if not count or count <= min(max(1, (total := Node.everyones.count()) * MAX_REFUSED_SHARE), total - 1):
        return ""
    in_sight = newly.filter(node__in=Node.objects.all()).first()  # the endpoint's reply may repeat the memory
    return Trouble.REFUSES_MANY.told(count=count, trouble=in_sight.error if in_sight else without_reply(newly[0].error))


@transaction.atomic
def switch_to(space: Space) -> None:
    lock_until_commit(Lock.LIBRARY)
    serving, filling = live_spaces()
    if filling == space and not Stale.objects.filter(space=space, error="").exists() and not refusals_in(space):
        if serving:
            retire(serving)
        _set_state(space, State.SERVING)


@transaction.atomic
def cancel_change() -> None:
    """Stop filling the new space, and put the settings back to those of the model that serves."""
    lock_until_commit(Lock.SETTINGS)
    lock_until_commit(Lock.LIBRARY)
    serving, filling = live_spaces()
    if not (serving and filling):
        raise Conflict(_("No model change or rebuild is under way, so there is nothing to cancel."))
    retire(filling)
    wanted = {f"{EMBEDDING.name}.{name}": value for name, value in serving.embedder.items()}
    defaults = {f"{EMBEDDING.name}.{name}": value for name, value in asdict(EmbedderConfig()).items()}
    patch = {key: value for key, value in wanted.items() if value != defaults[key]}
    change_settings(patch, reset=wanted.keys() - patch.keys())


@transaction.atomic
def replace_space(space: Space) -> None:
    """For a space whose embedder has turned into another model, which makes all of its vectors useless."""
    lock_until_commit(Lock.SETTINGS)
    lock_until_commit(Lock.LIBRARY)
    retire(space)
    reconcile_spaces(current_settings())


def retire(space: Space) -> None:
    _set_state(space, State.RETIRED, embedder={**space.embedder, "api_key": ""})


def drop_space(space: Space) -> None:
    drop_graphs(space)
    while ids := list(ViewVector.objects.filter(space=space).values_list("pk", flat=True)[:5000]):
        with transaction.atomic():  # a piece at a time, between other writes
            lock_until_commit(Lock.LIBRARY)
            ViewVector.objects.filter(pk__any=ids).delete()
    with transaction.atomic():
        lock_until_commit(Lock.LIBRARY)
        Stale.objects.filter(space=space).delete()
        Space.objects.filter(pk=space.pk).delete()


def _suits(space: Space, wanted: EmbedderConfig) -> bool:
    return (space.config.identity, space.recipe) == (wanted.identity, VIEWS_RECIPE)


def _leaves_endpoint(present: EmbedderConfig, wanted: EmbedderConfig) -> bool:
    return present.provider != LOCAL and wanted.provider == LOCAL


def _create(state: Space.State, config: EmbedderConfig) -> None:
    mark_space_stale(Space.objects.create(state=state, embedder=asdict(config), recipe=VIEWS_RECIPE))


def _set_state(space: Space, state: Space.State, **fields: object) -> None:
    Space.objects.filter(pk=space.pk).update(state=state, state_since=timezone.now(), **fields)
    announce(Cue.LIBRARY)


def describe_change(before: Values, after: Values) -> str:
    old, new = embedder_config(before), embedder_config(after)
    serving, _filling = live_spaces()
    if old.identity == new.identity or (serving and _suits(serving, new)):  # the latter only ends a change
        return ""
    facts = {"count": Node.everyones.count(), "model": new.model, "url": new.base_url}
    if serving and _leaves_endpoint(serving.config, new):
        text = _(
            "This embeds all of your memories (%(count)s) again, with `%(model)s` on this machine. "
            "Nothing more is sent to the endpoint, so a memory is found only by its words until it is embedded."
        )
        return text % facts
    text = _(
        "This embeds all of your memories (%(count)s) again, with `%(model)s`. Recall uses the current model until "
        "that is done, and you can cancel at any time."
    )
    return (text + (" " + _("Memories and prompts will be sent to `%(url)s`.") if new.base_url else "")) % facts


EMBEDDING.on_change.append(reconcile_spaces)
EMBEDDING.warn = describe_change
