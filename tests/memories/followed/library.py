from django.utils import timezone

from memories.history import Author, record_change, sync_session
from memories.index.updates import index_nodes
from memories.models import Change, FollowedRepository, Node

ROLLBACK = "To roll back a release, run `kubectl rollout undo` on the storefront deployment and tell the channel."
ROOT = "project://shop/repo"
FILE = f"{ROOT}/deploy"
SECTION = f"{FILE}/rollback"


def follow(api, project="shop", **files):
    """Each file is its sections' contents, by title. The first is at line 3, and each has ten lines."""
    if not api.exists(f"project://{project}"):
        api.create(f"project://{project}", "")
    nodes = []

    def add(parent, title, **fields):
        nodes.append(
            Node.objects.create(domain="project", path=f"{parent.path}/{title}", parent=parent, priority=2, **fields)
        )
        return nodes[-1]

    root = add(Node.objects.get(domain="project", path=project), "repo", source_file="./")
    for name, sections in (files or {"deploy": {"rollback": ROLLBACK}}).items():
        file = add(root, name, source_file=f"{name}.md")
        for number, (title, text) in enumerate(sections.items()):
            add(file, title, content=text, disclosure=title, source_file=file.source_file, source_line=3 + 10 * number)
    FollowedRepository.objects.create(root_uuid=root.uuid, remote=project, commit="0" * 40, committed_at=timezone.now())
    record_change(Change.Operation.SYNC, [], Author("test", session_id=sync_session(project)))
    index_nodes(nodes, new=True)
