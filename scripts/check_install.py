"""Checks that an installed server has the files that are not Python.

    check_install.py URL TOKEN

It writes a memory and deletes it again, so give it a server that holds nothing of value.
"""

import re
import sys

import httpx

MEMORY = {"domain": "notes", "title": "kestrels", "content": "Kestrels nest on the north tower every April."}


def missing_parts(server: httpx.Client) -> list[str]:
    page = server.get("/sign-in").text
    assets = [*re.findall(r'"(/static/[^"]+)"', page), "/static/admin/css/base.css"]
    server.post("/api/browse/node", json=MEMORY).raise_for_status()
    recall = server.post("/api/browse/recall", json={"query": "where do the kestrels nest in April?"})
    server.delete("/api/browse/node", params={"domain": MEMORY["domain"], "path": MEMORY["title"]})
    is_present = {
        "templates": "<main" in page and "</html>" in page,
        "static files": len(assets) > 1 and all(server.get(asset).is_success for asset in assets),
        # A word of our own, since Django's translations would give "Sign in".
        "translations": "记忆" in server.get("/sign-in", headers={"Accept-Language": "zh-hans"}).text,
        "weights": recall.is_success and [item["uri"] for item in recall.json()["items"]] == ["notes://kestrels"],
    }
    return [part for part, present in is_present.items() if not present]


if __name__ == "__main__":
    url, token = sys.argv[1:]
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=30) as http:
        if missing := missing_parts(http):
            sys.exit(f"The installed server lacks its {', '.join(missing)}.")
    print("Templates, static files, translations and weights are installed.")
