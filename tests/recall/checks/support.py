from memories.history import Author
from memories.selectors import node_at
from memories.uris import Uri
from recall.checks.expectations import Expectation
from recall.checks.models import SavedCheck
from recall.checks.rerun import rerun_if_due
from recall.checks.services import save_check
from recall.checks.teaching import teach_and_check
from tests.support.libraries import REFUNDS
from tests.support.worker import catch_up

MISSED = "an angry shopper wants her cash returned, whose signature do I need"
OWNER = Author("owner")


def node(uri=REFUNDS):
    return node_at(Uri.parse(uri))


def save(prompt, uri=REFUNDS, should=True, project=""):
    return save_check(Expectation(prompt, project, node(uri).uuid, should))


def taught(prompt, uri=REFUNDS, project=""):
    return teach_and_check(prompt, project, node(uri).uuid, OWNER)[0].node.examples


def results():
    """Once the worker has caught up."""
    catch_up()
    rerun_if_due()
    return list(SavedCheck.objects.order_by("pk").values_list("result", "cause"))
