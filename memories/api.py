from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.authentication import grant_of
from access.clients import client_type_of, session_id
from access.models import Scope
from common.errors import NotFound
from memories import selectors, services, shapes
from memories.history import Author
from memories.index.spaces import cancel_change
from memories.index.updates import rebuild_index
from memories.opening import open_memory
from memories.services import Draft, Edit, Receipt
from memories.uris import Uri


def author_of(request: Request, fields: dict[str, Any] | None = None) -> Author:
    """Takes `session_id` out of the fields, or else from the query string."""
    session = (fields.pop("session_id") if fields else "") or session_id(request.query_params.get("session_id", ""))
    return Author.in_conversation(grant_of(request).name, client_type_of(request), session)


def addressed(request: Request) -> Uri:
    return Uri.of(**shapes.NodeAddress.read(request.query_params))


class NodeApi(APIView):
    @extend_schema(parameters=[shapes.NodeAddress, shapes.InConversation], responses=shapes.NodeReply)
    def get(self, request: Request) -> Response:
        """Read a memory and list its children."""
        return Response(shapes.NodeReply.show(open_memory(addressed(request), author_of(request))))

    @extend_schema(request=shapes.CreateNode, responses=shapes.WriteReply)
    def post(self, request: Request) -> Response:
        """Create a memory under a parent that exists."""
        fields = shapes.CreateNode.read(request.data)
        author = author_of(request, fields)
        parent = Uri.of(fields.pop("domain"), fields.pop("parent_path"))
        receipt = services.create_memory(Draft(parent, fields.pop("title").strip(), **fields), author)
        return Response(shapes.WriteReply.show({"operation": "create", "receipt": receipt}))

    @extend_schema(parameters=[shapes.NodeAddress], request=shapes.UpdateNode, responses=shapes.WriteReply)
    def put(self, request: Request) -> Response:
        """Change the fields that are given, and leave the others."""
        fields = shapes.UpdateNode.read(request.data)
        author = author_of(request, fields)
        receipt = services.update_memory(addressed(request), Edit(**fields), author)
        return Response(shapes.WriteReply.show({"operation": "update", "receipt": receipt}))

    @extend_schema(parameters=[shapes.NodeAddress, shapes.InConversation], responses=shapes.DeleteReply)
    def delete(self, request: Request) -> Response:
        """Delete a memory and its whole subtree. `session_id` goes in the query or the body."""
        fields = shapes.InConversation.read(request.data or request.query_params)
        receipt = services.delete_memory(addressed(request), author_of(request, fields))
        return Response(shapes.DeleteReply.show({"operation": "delete", "receipt": receipt}))


class MoveApi(APIView):
    @extend_schema(request=shapes.MoveNode, responses=shapes.MoveReply)
    def post(self, request: Request) -> Response:
        """Move a memory and its whole subtree."""
        fields = shapes.MoveNode.read(request.data)
        old = Uri.parse(fields["old_uri"])
        receipt = services.move_memory(old, Uri.parse(fields["new_uri"]), author_of(request, fields))
        return Response(shapes.MoveReply.show({"operation": "move", "receipt": receipt, "old_uri": old}))


class GlossaryApi(APIView):
    @extend_schema(parameters=[shapes.InConversation], responses=shapes.GlossaryList)
    def get(self, request: Request) -> Response:
        """List every glossary term."""
        entries = selectors.glossary_entries(author_of(request).visibility)
        return Response({"glossary": [{"keyword": term, "node_uuid": uuid} for term, uuid in entries]})

    @extend_schema(request=shapes.ChangeGlossary, responses=shapes.GlossaryReply)
    def post(self, request: Request) -> Response:
        """Add a term to a memory."""
        fields = shapes.ChangeGlossary.read(request.data)
        self._edit(request, fields, Edit(glossary_add=[fields["keyword"]]))
        return Response({"success": True, **fields})

    @extend_schema(responses=shapes.GlossaryReply)
    def delete(self, request: Request) -> Response:
        """Remove a term. The body is that of POST; `success` is false if the memory did not have the term."""
        fields = shapes.ChangeGlossary.read(request.data)
        receipt = self._edit(request, fields, Edit(glossary_remove=[fields["keyword"]]))
        return Response({"success": receipt.changed, **fields})

    def _edit(self, request: Request, fields: dict[str, Any], edit: Edit) -> Receipt:
        try:
            node_uuid = UUID(fields["node_uuid"])
        except ValueError:
            raise NotFound("`node_uuid` is not a UUID. Open the memory to get its `node_uuid`.") from None
        return services.update_memory(node_uuid, edit, author_of(request, fields))


class DomainsApi(APIView):
    @extend_schema(parameters=[shapes.InConversation], responses=shapes.DomainCount(many=True))
    def get(self, request: Request) -> Response:
        """List the domains, each with its number of top-level memories."""
        return Response([shapes.DomainCount.show(row) for row in selectors.domains(author_of(request).visibility)])


class BootApi(APIView):
    @extend_schema(parameters=[shapes.InConversation], responses=shapes.BootReply)
    def get(self, request: Request) -> Response:
        """Read the boot nodes for `?client_type=`, and the memories that were written last."""
        boot = selectors.boot_for(client_type_of(request), author_of(request).visibility)
        reply = {
            "total": boot.total,
            "loaded": len(boot.loaded),
            "failed": [f"- {role.uri}: not found" for role in boot.missing],
            "core_memories": [{"role": role, "node": node} for role, node in boot.loaded],
            "recent_memories": boot.recent,
        }
        return Response(shapes.BootReply.show(reply))

    @extend_schema(request=shapes.SaveBoot, responses=shapes.SaveBootReply)
    def put(self, request: Request) -> Response:
        """Create or update boot nodes."""
        fields = shapes.SaveBoot.read(request.data)
        contents = {Uri.parse(uri): content for uri, content in fields["nodes"].items()}
        results = services.save_boot_nodes(contents, author_of(request, fields))
        return Response(shapes.SaveBootReply.show({"results": results}))


class RebuildApi(APIView):
    method_scopes = {"DELETE": Scope.ADMIN}

    @extend_schema(request=shapes.NodeAddress, responses=shapes.RebuildReply)
    def post(self, request: Request) -> Response:
        """Index one memory again, or all of them if no path is given. Recall keeps working meanwhile."""
        uri = Uri.of(**shapes.NodeAddress.read(request.data))
        queued = rebuild_index(None if uri.is_root else selectors.node_at(uri, author_of(request).visibility))
        return Response(shapes.RebuildReply.show({"queued": queued}))

    @extend_schema(responses=shapes.Success)
    def delete(self, request: Request) -> Response:
        """Cancel the rebuild or model change that is under way. The settings go back to the model that serves."""
        cancel_change()
        return Response({"success": True})


urlpatterns = [
    path("browse/node", NodeApi.as_view()),
    path("browse/move", MoveApi.as_view()),
    path("browse/glossary", GlossaryApi.as_view()),
    path("browse/domains", DomainsApi.as_view()),
    path("browse/boot", BootApi.as_view()),
    path("browse/recall/rebuild", RebuildApi.as_view()),
]
