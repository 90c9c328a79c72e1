"""The client that a host runs at session start, on every prompt and after tool calls.

It imports only the standard library, and on its usual paths only what Python has loaded anyway or has in C. Each of
`re`, `json`, `typing`, `pathlib` and `socket` takes about as long to import as Python takes to start, and `threading`,
`contextlib` and `functools` half as long. So paths are strings here, and a rare path imports what it needs itself.
"""
