from dataclasses import asdict

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from common import docs
from common.docs import Section
from common.errors import Invalid
from credentials.spotting import without_credentials
from memories.api import author_of
from memories.following.arranging import File
from memories.following.replacing import imported_copies, remove_imported_copies
from memories.following.selectors import following_of, project_named
from memories.following.services import Batch, apply_batch, stop_following
from memories.shapes import Terms
from memories.uris import MAX_URI_CHARS, Uri
from web.shapes import Shape, Text


class Name(serializers.RegexField):
    """One line, which holds no credential."""

    def __init__(self, pattern: str = r"[^\x00-\x1f]+", **options: object) -> None:
        limit = docs.MAX_FILE_NAME_CHARS
        super().__init__(rf"\A{pattern}\Z", max_length=limit, trim_whitespace=False, **options)  # type: ignore[arg-type]

    def to_internal_value(self, data: str) -> str:
        name = super().to_internal_value(data)
        if len(name) <= docs.MAX_FILE_NAME_CHARS and without_credentials(name) != name:
            raise serializers.ValidationError("It holds a credential. Take that out.")
        return name


class ProjectNames(Shape):
    project = Text(default="", max_length=MAX_URI_CHARS, help_text="Its URI. Without it, the next two decide.")
    repo_name = Text(default="", max_length=MAX_URI_CHARS)
    dir_name = Text(default="", max_length=MAX_URI_CHARS)


class SyncRemoval(ProjectNames):
    remote = Name(help_text="The repository's host and path, as in `github.com/acme/shop`.")


class SyncSection(Shape):
    line = serializers.IntegerField(min_value=1, max_value=2**31 - 1)
    title = Text(default="", max_length=docs.MAX_TITLE_CHARS)
    disclosure = Text(default="", max_length=docs.MAX_TRAIL_CHARS)
    content = Text()
    paths = Terms(default=list)


class SyncFile(Shape):
    path = Name(rf"(?!\./)([^/\x00-\x1f]+/){{0,{docs.MAX_FOLDER_DEPTH}}}[^/\x00-\x1f]+")
    digest = Name()
    sections = serializers.ListField(child=SyncSection(), min_length=1, max_length=docs.MAX_SECTIONS_PER_FILE)


class SyncBatch(SyncRemoval):
    former_remote = Text(default="", help_text="The one that the project follows, if the repository has moved.")
    commit = Name("[0-9a-f]{40,64}")
    committed_at = serializers.DateTimeField()
    turn = serializers.IntegerField(help_text="From the last reply. If another sync came between, the reply is 409.")
    files = serializers.ListField(child=SyncFile(), default=list, help_text="New and changed ones, each whole.")
    leaving = Terms(default=list, help_text="Files that a later request removes, so that renames are seen.")
    removed = Terms(default=list)
    stamp = Text(default="", max_length=100, help_text="Given in the last request of a sync, and stored.")


class SyncedRepository(Shape):
    remote = Text()
    commit = Text()
    committed_at = serializers.DateTimeField()
    earlier_commits = Terms()
    stamp = Text(help_text="Blank if the last sync was cut off.")
    turn = serializers.IntegerField()
    synced_at = serializers.DateTimeField()


class SyncState(Shape):
    project = Text()
    repository = SyncedRepository(allow_null=True)
    files = serializers.DictField(child=Text(), help_text="Digests by path.")


class SyncOutcome(Shape):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    removed = serializers.IntegerField()
    kept = serializers.IntegerField(help_text="Removed sections that stay empty, for what was written on them.")
    turn = serializers.IntegerField()


class ImportedCopies(Shape):
    uris = Terms()


def _project(fields: dict[str, str]) -> Uri:
    """Takes its names out of the fields. A project that `.lore.json` names is meant, even if it is new."""
    chosen, *others = (fields.pop(name).strip() for name in ("project", "repo_name", "dir_name"))
    if not (names := [chosen] if chosen else list(filter(None, others))):
        raise Invalid("Give `project`, `repo_name` or `dir_name`.")
    return project_named(names)


class SyncApi(APIView):
    @extend_schema(parameters=[ProjectNames], responses=SyncState)
    def get(self, request: Request) -> Response:
        """Read which repository a project follows, at which commit, and a digest of each file."""
        project = _project(ProjectNames.read(request.query_params))
        author_of(request).visibility.check(project)
        following = following_of(project)
        repository, files = (following.repository, following.digests()) if following else (None, {})
        return Response(SyncState.show({"project": project, "repository": repository, "files": files}))

    @extend_schema(request=SyncBatch, responses=SyncOutcome)
    def post(self, request: Request) -> Response:
        """Write some files of a repository as followed memories, and remove others. `lore sync` calls it."""
        fields = SyncBatch.read(request.data)
        files = {
            file["path"]: File(file["digest"], [Section(file["path"], **section) for section in file["sections"]])
            for file in fields.pop("files")
        }
        project = _project(fields)
        return Response(asdict(apply_batch(project, Batch(**fields, files=files), author_of(request))))

    @extend_schema(parameters=[SyncRemoval], responses=SyncOutcome)
    def delete(self, request: Request) -> Response:
        """Stop following a repository, and remove its sections. What people and agents wrote stays."""
        fields = SyncRemoval.read(request.query_params)
        return Response(asdict(stop_following(_project(fields), fields["remote"], author_of(request))))


class ImportedCopiesApi(APIView):
    @extend_schema(parameters=[ProjectNames], responses=ImportedCopies)
    def get(self, request: Request) -> Response:
        """List the memories that an import made of docs that the project now follows, and that nobody has edited."""
        project = _project(ProjectNames.read(request.query_params))
        author_of(request).visibility.check(project)
        return Response(ImportedCopies.show({"uris": imported_copies(project)}))

    @extend_schema(parameters=[ProjectNames], responses=ImportedCopies)
    def delete(self, request: Request) -> Response:
        """Delete them, as one change that can be undone."""
        project, author = _project(ProjectNames.read(request.query_params)), author_of(request)
        author.visibility.check(project)
        return Response(ImportedCopies.show({"uris": remove_imported_copies(project, author)}))


urlpatterns = [path("sync", SyncApi.as_view()), path("sync/imported", ImportedCopiesApi.as_view())]
