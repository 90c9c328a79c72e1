from memories.models import Node


def library():
    return {str(node.uri): (node.content, node.disclosure, node.glossary, node.priority) for node in Node.objects.all()}
