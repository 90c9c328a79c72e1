from memories.models import Node
from memories.transfer.importing import import_source
from memories.transfer.sources import read_path


def library():
    return {str(node.uri): (node.content, node.disclosure, node.glossary, node.priority) for node in Node.objects.all()}


def import_folder(path, under=None, **options):
    return import_source(read_path(path), under, **options)
