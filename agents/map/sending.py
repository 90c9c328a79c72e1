"""The map as an agent gets it: drawn in the light of what agents open, and remembered so that opens can be counted."""

from agents.map.drawing import MIN_BYTES, Map, draw_map
from agents.settings import MAP_BYTES
from analytics.opens import note_map_sent, times_opened
from memories.history import Author
from memories.visibility import Visibility
from settings_app.declarations import Values

NO_MAP = "Call lore_boot for the map."


def map_for(visibility: Visibility, settings: Values, room: int | None = None) -> Map:
    max_bytes = settings[MAP_BYTES] if room is None else min(room, settings[MAP_BYTES])
    return draw_map(visibility, max_bytes, times_opened())


def send_map(reader: Author, settings: Values, room: int | None = None) -> str:
    if room is not None and room < MIN_BYTES <= settings[MAP_BYTES]:
        return NO_MAP
    drawn = map_for(reader.visibility, settings, room)
    note_map_sent(reader, drawn.node_ids)
    return drawn.text
