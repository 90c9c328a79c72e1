from hypothesis import given
from hypothesis import strategies as st
from rest_framework.exceptions import ValidationError
from rest_framework.fields import CharField, SkipField, empty

from access.clients import SessionId
from web.shapes import Text

FIELDS = [Text(), Text(default="a"), Text(required=False), Text(allow_null=True), Text(max_length=2), SessionId()]


def outcome(validate, field, value):
    try:
        return validate(field, value)
    except (ValidationError, SkipField) as error:
        return repr(error)


@given(st.sampled_from(FIELDS), st.text("a \0中", max_size=4) | st.sampled_from([empty, None, 1, True, [], {}]))
def test_text_is_read_as_the_framework_reads_it(field, value):
    assert outcome(Text.run_validation, field, value) == outcome(CharField.run_validation, field, value)
