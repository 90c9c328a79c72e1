"""What the code that prepares a local model and the code that runs it agree on."""

PREPARED_FORMAT = 1  # raise it when `graph` or `checkpoints` would write something else
PROBE_WIDTH = 64
