"""Random writes and undos, against a model that is a dictionary and a list of its earlier values."""

from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run

from backups.folder import BackupKind
from backups.reading import read_file
from backups.restoring import restore_backup
from backups.services import back_up
from common.errors import Refusal
from memories.history import Author
from memories.index.models import StoredTerms, TermCount
from memories.models import Change, Node, Revision
from memories.services import Draft, Edit, create_memory, delete_memory, move_memory, one_change, update_memory
from memories.splitting import split_memory
from memories.transfer.exporting import export_folder
from memories.undo.services import preview_undo, undo
from memories.uris import Uri
from tests.memories.transfer.library import import_folder

TITLES, TEXTS = st.sampled_from("abc"), st.sampled_from(["One.", "Two.", "第三。", "Four.\nFive.", "Six.\nSeven."])
PRIORITIES, PICKS = st.sampled_from([2, 3]), st.integers(0, 11)


class Note(NamedTuple):
    path: str
    content: str
    priority: int


class Written(NamedTuple):
    change_id: int
    session: str
    before: dict
    after: dict
    moves_text: bool


def stored():
    return {row[0]: Note(*row[1:]) for row in Node.objects.values_list("uuid", "path", "content", "priority")}


def sentences(notes):
    return {line for note in notes.values() for line in note.content.splitlines()}


def at(path):
    return Uri("p", path)


def history():
    fields = (
        "node_uuid",
        "version",
        "path",
        "content",
        "priority",
        "deleted",
        "change__operation",
        "change__session_id",
    )
    return set(Revision.objects.values_list(*fields))


def delete_everything():
    for node in Node.objects.filter(parent=None):
        delete_memory(node.uri, Author("test"))


@contextmanager
def on_the_side():
    """A folder to write to. Whatever happens to the library meanwhile is rolled back."""
    with TemporaryDirectory() as folder, transaction.atomic():
        yield Path(folder)
        transaction.set_rollback(True)


class Library(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.notes, self.log, self.conversation = {}, [], 0
        self.transaction = transaction.atomic()
        self.transaction.__enter__()

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    @property
    def author(self):
        return Author("agent", session_id=f"s{self.conversation}")

    def paths(self):
        return sorted(note.path for note in self.notes.values())

    def pick(self, number):
        return sorted(self.notes.items(), key=lambda item: item[1])[number % len(self.notes)]

    def place(self, number, title):
        parents = ["", *self.paths()]
        return at(parents[number % len(parents)]).child(title)

    def become(self, notes, moves_text=False):
        change_id = Change.objects.order_by("pk").values_list("pk", flat=True).last()
        if self.log and change_id == self.log[-1].change_id:
            assert notes == self.notes
        else:
            self.log.append(Written(change_id, self.author.session_id, self.notes, notes, moves_text))
        self.notes = notes

    @initialize()
    def a_small_tree(self):
        for parent, title in ((0, "a"), (1, "b"), (0, "c")):
            self.create(parent, title, f"First of {title}.\nSecond of {title}.")
        self.begin_a_conversation()

    @rule()
    def begin_a_conversation(self):
        self.conversation += 1

    @rule(parent=PICKS, title=TITLES, content=TEXTS)
    def create(self, parent, title, content):
        uri, made = self.place(parent, title), {}
        with suppress(Refusal):
            made = {create_memory(Draft(uri.parent, title, content), self.author).node.uuid: Note(uri.path, content, 2)}
        assert bool(made) == (uri.path not in self.paths())
        self.become(self.notes | made)

    @precondition(lambda self: self.notes)
    @rule(
        which=PICKS, fields=st.fixed_dictionaries({"content": TEXTS}) | st.fixed_dictionaries({"priority": PRIORITIES})
    )
    def edit(self, which, fields):
        key, note = self.pick(which)
        update_memory(key, Edit(**fields), self.author)
        self.become(self.notes | {key: note._replace(**fields)})

    @precondition(lambda self: self.notes)
    @rule(which=PICKS, parent=PICKS, title=TITLES)
    def move(self, which, parent, title):
        old, new = at(self.pick(which)[1].path), self.place(parent, title)
        with suppress(Refusal):
            move_memory(old, new, self.author)
        if new.path not in self.paths() and not old.contains(new):
            moved = {
                key: note._replace(path=new.path + note.path.removeprefix(old.path))
                for key, note in self.notes.items()
                if old.contains(at(note.path))
            }
            self.become(self.notes | moved)

    @precondition(lambda self: self.notes)
    @rule(which=PICKS)
    def delete(self, which):
        uri = at(self.pick(which)[1].path)
        delete_memory(uri, self.author)
        self.become({key: note for key, note in self.notes.items() if not uri.contains(at(note.path))})

    @precondition(lambda self: self.notes)
    @rule(which=PICKS, title=TITLES)
    def split(self, which, title):
        key, note = self.pick(which)
        stays, _, goes = note.content.rpartition("\n")
        uri = at(note.path).child(title)
        if goes and uri.path not in self.paths():
            _, child = split_memory(key, Edit(stays), [Draft(uri.parent, title, goes)], self.author)
            self.become(self.notes | {key: note._replace(content=stays), child.uuid: Note(uri.path, goes, 2)}, True)

    @precondition(lambda self: self.notes)
    @rule(one=PICKS, other=PICKS)
    def merge(self, one, other):
        (key, stays), (gone, goes) = self.pick(one), self.pick(other)
        if key != gone and not any(path.startswith(f"{goes.path}/") for path in self.paths()):
            merged = stays._replace(content=f"{stays.content}\n{goes.content}")
            with one_change(Change.Operation.MERGE):
                delete_memory(at(goes.path), self.author)
                update_memory(key, Edit(merged.content), self.author)
            self.become({each: note for each, note in self.notes.items() if each != gone} | {key: merged}, True)

    @precondition(lambda self: any(written.moves_text for written in self.log))
    @rule(back=PICKS)
    def undo_a_split_a_merge_or_an_undo_of_one(self, back):
        moves = [written for written in self.log if written.moves_text]
        self.take_back([moves[-1 - back % len(moves)]])

    @rule(back=PICKS)
    def undo_a_change(self, back):
        self.take_back([self.log[-1 - back % len(self.log)]])

    @rule(back=PICKS)
    def undo_a_conversation(self, back):
        session = self.log[-1 - back % len(self.log)].session
        self.take_back([written for written in self.log if written.session == session])

    @precondition(lambda self: len(self.log) > 7)
    @rule()
    def back_up_and_restore(self):
        with on_the_side() as folder:
            before = history()
            file = back_up(BackupKind.BEFORE_RESTORE, folder)
            delete_everything()
            restore_backup(read_file(folder / file.filename))
            assert (stored(), history()) == (self.notes, before)

    @precondition(lambda self: self.notes and len(self.log) > 7)
    @rule()
    def export_and_import(self):
        with on_the_side() as folder:
            export_folder(folder)
            delete_everything()
            import_folder(folder)
            assert sorted(stored().values()) == sorted(self.notes.values())
            undo(Change.objects.filter(session_id__startswith="import:"), self.author)
            assert stored() == {}

    def take_back(self, span):
        before, after, is_latest = span[0].before, span[-1].after, span[-1] is self.log[-1]
        self.begin_a_conversation()
        changes = Change.objects.filter(pk__in=[written.change_id for written in span])
        announced = preview_undo(changes).lost_sentences()
        plan = undo(changes, self.author)
        left, actual = {row.node_uuid for row in plan.left}, stored()
        assert sentences(self.notes) - sentences(actual) == set(announced)
        if moves_text := len(span) == 1 and span[0].moves_text:
            touched = {key for key in {*before, *after} if before.get(key) != after.get(key)}
            assert not (left and plan.steps), "it was undone in part"
            was, became = (sentences({key: notes[key] for key in touched & notes.keys()}) for notes in (before, after))
            # An undo that brought back a deleted child's text did more than move text.
            if was == became and all(self.notes.get(key) in (before.get(key), after.get(key)) for key in touched):
                assert not announced
        if is_latest:
            assert (actual, left) == (before, set())
        for key in {*before, *after, *self.notes, *actual}:
            old, new, now, result = (notes.get(key) for notes in (before, after, self.notes, actual))
            if key in left or old == new:
                assert (result and result[1:]) == (now and now[1:])  # a path follows its parent's
            elif not old:
                assert (result, now in (None, new)) == (None, True)
            elif not new:
                assert result[1:] == now[1:] if now else result == old
            elif now:
                for name in Note._fields:
                    was, became, holds, ends = (getattr(note, name) for note in (old, new, now, result))
                    if was != became:
                        assert holds in (was, became), "a later edit was overwritten"
                        assert ends == was or (name == "path" and holds == was)
                    elif name != "path":
                        assert ends == holds
            else:
                assert result is None
        self.become(actual, moves_text)

    @invariant()
    def the_library_is_the_model_and_a_tree(self):
        assert stored() == self.notes
        for path, parent in Node.objects.values_list("path", "parent__path"):
            assert at(path).parent.path == (parent or "")

    @invariant()
    def history_ends_in_the_library(self):
        last = Revision.objects.order_by("node_uuid", "-version").distinct("node_uuid")
        assert {row.node_uuid: (row.path, row.content, row.priority) for row in last if not row.deleted} == self.notes

    @invariant()
    def the_index_counts_what_there_is(self):
        terms = dict(StoredTerms.objects.values_list("node__uuid", "terms"))
        counts = Counter(term for text in terms.values() for term in ("", *text.split()))
        assert (terms.keys(), dict(TermCount.objects.values_list("term", "nodes"))) == (self.notes.keys(), counts)


def test_random_writes_and_undos_agree_with_the_model(api):
    run(Library, settings=settings(max_examples=25, stateful_step_count=25))
