"""The client that a host runs at session start and on every prompt.

It imports only the standard library, and not its slower parts, such as `dataclasses`.
"""
