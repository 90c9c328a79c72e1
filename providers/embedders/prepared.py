"""What the code that prepares a local model and the code that runs it agree on."""

PREPARED_FORMAT = 1  # raising it makes every user download their model again
PROBE_WIDTH = 64
