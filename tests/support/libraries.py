from memories.demo import load_demo
from tests.support.worker import catch_up

REFUNDS = "project://tidepool/refunds"
REFUNDS_PROMPT = "Who approves Zephyrpay refunds?"


def add_refunds(api):
    api.create("project://tidepool", "Tidepool is our order service.", glossary=["tidepool"])
    api.create(
        REFUNDS,
        "Zephyrpay refunds are approved by the finance team.",
        disclosure="When approving Zephyrpay refunds",
        glossary=["zephyrpay", "退款"],
    )


def among_others():
    """Index what a test has written, with the demo memories around it."""
    load_demo()
    catch_up()
