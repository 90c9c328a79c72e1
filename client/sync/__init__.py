"""`lore sync`: reading a repository's committed docs, and sending the server what it lacks."""
