from memories.models import Node, by_level
from memories.uris import Uri


def plant(*uris, **fields):
    """Nodes and their ancestors, without the index, which the map does not read."""
    stored = {node.uri: node for node in Node.objects.addresses()}
    new = {}
    for uri in map(Uri.parse, uris):
        given = fields
        while not uri.is_root and uri not in stored and uri not in new:
            new[uri] = Node(domain=uri.domain, path=uri.path, **{"priority": 2, "content": "A note."} | given)
            uri, given = uri.parent, {}
    for level in by_level(new.values()):
        for node in level:
            node.parent = new.get(node.uri.parent) or stored.get(node.uri.parent)
        Node.objects.bulk_create(level)
