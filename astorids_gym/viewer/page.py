"""Web pages that hold all they need, under a policy that lets them load nothing else."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

import jinja2

WEB = Path(__file__).with_name("web")
IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)

_templates = jinja2.Environment(loader=jinja2.FileSystemLoader(WEB), autoescape=True, trim_blocks=True)


def viewer_page(title: str, replay: bytes = b"", live: str = "", home: str = "") -> str:
    """The viewer, playing a `replay` file's bytes or the `live` WebSocket address, with a link to `home`."""
    encoded = base64.b64encode(replay).decode()
    return render("viewer.html", bundle(WEB / "viewer.js"), title=title, replay=encoded, live=live, home=home)


def render(template: str, script: str, **values: object) -> str:
    """A page whose policy names its one script by hash."""
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _templates.get_template(template).render(script=script, script_hash=script_hash, **values)


def embedded_replay(page: bytes) -> bytes | None:
    """The replay inside a page that `viewer_page` made. A page that is cut short gives what it has."""
    found = re.search(rb'<script id="replay" type="application/octet-stream">((?:[\w+/=]{4})*+)', page)
    return base64.b64decode(found[1] + b"==") if found else None


@cache
def bundle(module: Path) -> str:
    """An ES module and all that it imports, as one script. Their top-level names must differ."""
    sources: dict[Path, str] = {}

    def include(path: Path) -> None:
        if path not in sources:
            source = path.read_text("utf-8")
            for imported in IMPORT.findall(source):
                include((path.parent / imported).resolve())
            sources[path] = IMPORT.sub("", source)

    include(module.resolve())
    return "\n".join(sources.values())
