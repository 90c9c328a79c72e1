"""Every request that the product has: by the URL configuration, the API's schema, and the list of MCP tools."""

import gzip
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from functools import cache
from html.parser import HTMLParser
from itertools import product
from urllib.parse import parse_qsl, urldefrag, urlencode, urljoin, urlsplit

from django.urls import Resolver404, get_resolver, resolve

from access.models import Person
from access.runtimes import RUNTIMES
from agents.lifecycle import HANDLERS
from backups.compression import unpacked
from tests.team.planting import PROJECT, SESSION, TOPIC, URIS

PER_FEATURE = 3  # visits that have it; further ones only combine the same filters and orderings anew


@cache
def _route_at(path):
    try:
        return resolve(path).route
    except Resolver404:
        return None


@dataclass(frozen=True)
class Visit:
    address: str
    form: tuple | None = None  # None: a GET

    @property
    def route(self):
        return _route_at(urlsplit(self.address).path)

    @property
    def features(self):
        """Its route, each of its parameters, and the button that it presses."""
        names = {"", *dict([*parse_qsl(urlsplit(self.address).query), *(self.form or ())])}
        if self.form and (action := re.match(r"[a-z_]+(?=:|$)", self.form[-1][1])):
            names.add((self.form[-1][0], action[0]))
        return {(self.route, self.form is None, name) for name in names}

    def make(self, console):
        if self.form is None:
            return console.get(self.address, follow=True)
        return console.post(self.address, urlencode(self.form), "application/x-www-form-urlencoded", follow=True)


class Leads(HTMLParser):
    """What a browser could send from a page: its links, its panels, and each of its forms with each button."""

    def __init__(self, address):
        super().__init__()
        self.address, self.visits, self._form, self._fields, self._buttons = address, [], {}, [], []

    def _resolved(self, link):
        return urldefrag(urljoin(self.address, link)).url

    def handle_starttag(self, tag, attrs):
        given = {name: value or "" for name, value in attrs}
        field = (given.get("name"), given.get("value", ""))
        self.visits += [Visit(self._resolved(given[name])) for name in ("href", "hx-get") if name in given]
        if tag == "form":
            self._form, self._fields, self._buttons = given, [], []
        elif "hx-post" in given:
            self.visits.append(Visit(self._resolved(given["hx-post"]), (*self._fields, field)))
        elif field[0] and field[0] != "csrfmiddlewaretoken":
            (self._buttons if tag == "button" else self._fields).append(field)

    def handle_endtag(self, tag):
        if tag == "form" and ("hx-post" in self._form or self._form.get("method") == "post"):
            address = self._resolved(self._form.get("hx-post") or self._form.get("action", ""))
            self.visits += [Visit(address, (*self._fields, button)) for button in self._buttons or [("", "")]]


def text_of(reply):
    body = b"".join(unpacked(io.BytesIO(reply.getvalue())))
    if body.startswith(b"\x1f\x8b"):
        body = gzip.decompress(body)
    elif zipfile.is_zipfile(file := io.BytesIO(body)):
        archive = zipfile.ZipFile(file)
        body = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return f"{reply.headers}{body.decode(errors='replace')}"


def crawl(console, starts):
    """Follows every link. Returns each page's text, the forms that it saw but did not send, and forbidden links."""
    pages, forms, counts, linked, forbidden = {}, [], Counter(), {}, set()
    queue, seen = list(starts), set(starts)
    for visit in queue:
        if visit.form is not None:
            forms.append(visit)
            continue
        pages[visit] = text_of(reply := visit.make(console))
        if reply.status_code == 403:
            forbidden.add(visit)
            continue
        (leads := Leads(visit.address)).feed(pages[visit])
        for lead in leads.visits:
            linked[lead] = visit
            if lead not in seen and lead.route and any(counts[each] < PER_FEATURE for each in lead.features):
                counts.update(lead.features)
                seen.add(lead)
                queue.append(lead)
    return pages, forms, {visit: linked[visit] for visit in forbidden & linked.keys()}


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def page_addresses(planted):
    """Each route, linked to or not. One with a parameter that is not named here fails the test."""
    values = {
        "node_uuid": planted.uuids,
        "filename": ["none.json"],
        "name": ["recall"],
        "app_label": ["memories"],
        **dict.fromkeys(("object_id", "finding_id"), (planted.query_id,)),
        **dict.fromkeys(("id", "content_type_id", "check_id", "proposal_id", "change_id", "version"), "1"),
        "pk": Person.objects.values_list("pk", flat=True),
        "url": ["nothing"],
    }
    yield planted.tried
    for route in routes():
        if not route.startswith("api/"):
            route = re.sub(r"\(\?P(<\w+>)[^)]*\)", r"\1", route).removesuffix("$")
            template = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)
            names = re.findall(r"{(\w+)}", template)
            for chosen in product(*(values[name] for name in names)):
                yield "/" + template.format(**dict(zip(names, chosen, strict=True)))


def guesses(planted):
    """What someone would send who knew every address and id, by the name of the field."""
    for uri, uuid in zip(URIS * 2, planted.uuids, strict=False):
        domain, path = uri.split("://")
        yield {
            **dict.fromkeys(("uri", "old_uri", "memory"), uri),
            **dict.fromkeys(("q", "query", "content", "answer", "keyword", "prompt"), TOPIC),
            **dict.fromkeys(("session_id", "session", "id", "run"), SESSION),
            **{"domain": domain, "path": path, "new_uri": "notes://taken", "parent_path": "", "title": "kestrels_too"},
            **{"node_uuid": uuid, "node_uuids": planted.uuids, "node_uris": list(URIS), "query_id": planted.query_id},
            **{"glossary": ["kestrels"], "priority": 1, "nodes": {"preferences://user": TOPIC}, "everywhere": True},
            **{"content_limit": 5, "limit": 20, "min_display_score": 0, "exclude_boot_from_results": False},
            **{"asked": [], "patch": {}, "keys": [], "section": "recall", "name": "a-name", "turn": 0},
            **{"remote": "example.com/estate", "commit": "0" * 40, "committed_at": "2026-01-01T00:00:00Z"},
        }
    yield {"q": "kestrel", "query": TOPIC, "uri": "kestrel", "domain": ""}


def filled(fields, required, guess, first):
    """A required field that no guess has fails the test."""
    return {
        name: guess.get(name, first.get(name)) if name in guess else first[name]
        for name in fields
        if name in guess or name in required
    }


def api_calls(schema, planted):
    """As arguments of `Api.send`: method, route, body and query."""
    every_guess, calls = list(guesses(planted)), {}
    for path, operations in schema["paths"].items():
        for (method, operation), guess in product(operations.items(), every_guess):
            parameters = {each["name"]: each.get("required") for each in operation.get("parameters", [])}
            query = filled(parameters, [name for name in parameters if parameters[name]], guess, every_guess[0])
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            body = schema["components"]["schemas"][body["$ref"].split("/")[-1]] if "$ref" in body else body
            fields = filled(body.get("properties", {}), body.get("required", []), guess, every_guess[0])
            call = (method.upper(), path.removeprefix("/api"), None if method == "get" else fields, query)
            calls[repr(call)] = call
    return [*calls.values(), *_events()]


def _events():
    calls = [
        {"kind": "command", "command": "make tower"},
        {"kind": "edit", "paths": ["tower/nest.py"]},
        {"kind": "command", "command": "make", "failed": True, "lines": [f"Error: {TOPIC}"]},
    ]
    for runtime, name, session in product(RUNTIMES, HANDLERS, (SESSION, "another")):
        for tool in calls if name == "tool.done" else [{}]:
            if name in RUNTIMES[runtime].formats:
                body = {
                    "runtime": {"runtime_id": runtime, "runtime_family": runtime},
                    "event": {"name": name},
                    "normalized": {"session_id": session, "prompt": f"From now on, {TOPIC}", "tool": tool},
                    "project": PROJECT,
                    "wants_tool_watch": True,
                }
                yield "POST", "/lifecycle/event", body, {}


def tool_calls(api, planted, more_uris):
    every_guess, calls = list(guesses(planted)), {}
    every_guess += [every_guess[0] | {"uri": uri} for uri in ("personal://kestrels_too", "notes://new", *more_uris)]
    for runtime in RUNTIMES:
        for tool, guess in product(
            api.rpc("tools/list", {}, client_type=runtime).json()["result"]["tools"], every_guess
        ):
            schema = tool["inputSchema"]
            fields = [
                name
                for name in schema["properties"]
                if not ("uri" in schema["properties"] and name in ("domain", "title"))
            ]
            params = {
                "name": tool["name"],
                "arguments": filled(fields, schema.get("required", []), guess, every_guess[0]),
            }
            calls.setdefault(repr(params), (params, runtime))
    return list(calls.values())
