"""Rules for everyone need a yes: on a team, only an owner in person changes one at once."""
