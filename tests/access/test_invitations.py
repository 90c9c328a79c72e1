from django.contrib.auth.models import User

from access.invitations import accept_invitation, add_invitation
from tests.support.api import at_once


def test_of_several_links_used_at_once_only_one_creates_an_account(api):
    keys = [add_invitation() for _ in range(4)]
    assert sum(at_once(lambda key: accept_invitation(key, User(username=key)), keys)) == 1
    assert (User.objects.count(), add_invitation()) == (1, None)
