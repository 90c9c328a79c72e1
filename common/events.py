"""The lifecycle events, by the names that the hook and the server call them."""

SESSION_START = "session.start"
PROMPT_SUBMIT = "prompt.submit"
SUBAGENT_START = "subagent.start"
TOOL_DONE = "tool.done"
TURN_END = "turn.end"

# The context mark of a session start whose text the host would throw away. No prompt has it, so the next gets the text.
UNHEARD = "unheard"

# Hosts cut a hook's text at 10,000 characters, or at about as many bytes.
HOOK_TEXT_BYTES = 9000
