"""`lore enrich`: having a model write the likely prompts that memories lack."""
