"""The project that a client says it is in, and what it may see from there."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from memories.uris import Uri
from memories.visibility import Visibility
from web.shapes import Shape, Text

MAX_NAME_CHARS = 255  # of a folder
MAX_OUTER_NAMES = 8  # each is looked up at session start


class CallersProject(Shape):
    dir_name = Text(default="")
    repo_name = Text(default="")
    superproject_names = serializers.ListField(
        child=Text(), default=list, help_text="Of the repositories around a submodule, tried after its own names."
    )
    uri = Text(default="", help_text="Such as `project://shop`. It wins over the names.")
    branch = Text(default="")
    mode = serializers.ChoiceField(["prefer", "only"], default="prefer")


def visibility_of(fields: Mapping[str, Any]) -> Visibility:
    """From the fields of a `CallersProject`."""
    given = [fields.get(key, "") for key in ("uri", "repo_name", "dir_name")]
    # The remote comes first, since a clone may be in a folder of any name.
    uri, *names = (
        each.strip()[:MAX_NAME_CHARS] for each in [*given, *fields.get("superproject_names", [])[:MAX_OUTER_NAMES]]
    )
    if named := Uri.parse(uri).path.partition("/")[0]:
        names = [named]
    return Visibility(tuple(dict.fromkeys(filter(None, names))), only_own=fields.get("mode") == "only")
