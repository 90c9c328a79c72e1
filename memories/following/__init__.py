"""The server's side of `lore sync`: the memories that follow a repository's docs."""
