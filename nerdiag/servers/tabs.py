"""A tab in Label Studio's table of tasks for each annotator who has rework."""

import json
from collections.abc import Callable, Collection
from typing import Any

from nerdiag.formats.labelstudio.own_work import rework_version
from nerdiag.servers.labelstudio import LabelStudio

_VIEWS = "/api/dm/views/"


def without_tab(client: LabelStudio, names: Collection[str]) -> list[str]:
    """A tab is known by its filter, so it may be renamed."""
    views = json.dumps(client.ask(list, "GET", _VIEWS, project=client.number)) if names else ""
    return [name for name in names if json.dumps(rework_version(name)) not in views]


def add_tab(client: LabelStudio, name: str) -> None:
    def add(title: str, shown: Callable[[dict[str, Any], str], bool], **more: Any) -> None:
        hidden = {
            mode: [
                f"tasks:{'data.' * bool(c.get('parent'))}{c.get('id')}" for c in columns if not shown(c, mode)
            ]
            for mode in ("explore", "labeling")
        }
        data = {"title": title, "hiddenColumns": hidden, **more}
        client.ask_once(dict, "POST", _VIEWS, {"project": client.number, "data": data})

    listed = client.ask(dict, "GET", "/api/dm/columns/", project=client.number).get("columns", ())
    columns = [one for one in listed if isinstance(one, dict) and one.get("id") != "data"]
    own = {"filter": "filter:tasks:predictions_model_versions", "operator": "contains", "type": "List"}
    filters = {"conjunction": "and", "items": [own | {"value": [rework_version(name)]}]}
    for one in client.connection.tries():
        with one:
            # A project opens on its first tab. The usual one exists only while no other is stored.
            if not client.ask_once(list, "GET", _VIEWS, project=client.number):
                add("Default", lambda column, mode: column.get("visibility_defaults", {}).get(mode, True))
            if without_tab(client, [name]):
                add(
                    f"Rework: {name}",
                    lambda c, _: c.get("id") == "id" or bool(c.get("parent")),
                    filters=filters,
                )
