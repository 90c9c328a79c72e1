"""What can be wrong with a model's answer. The worker stores codes, since only a page knows its language."""

from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _

from providers.troubles import translated


class Code(models.TextChoices):
    NO_ANSWER = "no_answer", _("The call failed.")
    NOT_TAKEN = "not_taken", _("The model could not take this text.")
    UNREADABLE = "unreadable", _("The model did not answer in the format that it was asked for.")
    BREAKS_RULE = "breaks_rule", _("The change would break a rule of the library.")
    INVENTS = "invents", _("It adds details that the text did not have:")
    DROPS = "drops", _("It drops these details:")
    LEAVES_OUT = "leaves_out", _("It leaves out this sentence:")
    LOSES_WORDS = "loses_words", _("Much of the old wording is gone.")
    ADDS_WORDS = "adds_words", _("Much of the wording is new.")
    NEGATION = (
        "negation",
        _("A negation such as “not” or “never” was added or removed. Check that the meaning is the same."),
    )
    LINKED = "linked", _("Other memories mention the URI that this would delete.")


class Flaw(NamedTuple):
    code: str
    details: str = ""
    fatal: bool = False

    @property
    def sentence(self) -> str:
        return f"{Code(self.code).label} {translated(self.details)}".strip()
