"""Hooks for schemathesis, which loads this file from SCHEMATHESIS_HOOKS.

Give it API_TOKEN: it would revoke a stored token, and then test nothing but refusals.
"""

import re

import schemathesis

# With a made-up value for one of these, the server would call a stranger's host or write in any folder.
OUTWARD_SETTING = re.compile(r"base_url|embedding\.|backup\.directory")


@schemathesis.hook
def filter_case(context: schemathesis.HookContext, case: schemathesis.Case) -> bool:
    return not OUTWARD_SETTING.search(repr(case.body))
