"""The lifecycle events, by the names that the hook and the server call them."""

SESSION_START = "session.start"
PROMPT_SUBMIT = "prompt.submit"
