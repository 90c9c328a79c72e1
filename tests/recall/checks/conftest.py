import pytest

from tests.support.libraries import add_refunds, among_others


@pytest.fixture
def library(api, model):
    add_refunds(api)
    among_others()
