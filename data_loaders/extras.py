"""How to install an optional dependency into the environment that is running."""

import json
import shlex
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname


def how_to_install(extra: str) -> str:
    """A sentence that ends in the command. It names grn's source, since grn is not on PyPI."""
    origin = json.loads(_recorded("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if "vcs_info" in origin:  # the same commit, so that adding an extra is no upgrade
        version = origin["vcs_info"]
        # pip cannot read back the spaces that it records, nor, in older versions, a missing host.
        address = quote(origin["url"], safe=":/@%").replace("file:///", "file://localhost/")
        source = [f"grn[{extra}] @ {version['vcs']}+{address}@{version['commit_id']}"]
    elif url.scheme == "file" and Path(path := url2pathname(url.path)).exists():
        editable = origin.get("dir_info", {}).get("editable")
        source = ["-e", f"{path}[{extra}]"] if editable else [f"{path}[{extra}]"]
    else:
        return f"In the folder of grn's source, run: {_command(f'.[{extra}]')}"
    return f"Run: {_command(*source)}"


def _command(*source: str) -> str:
    if _recorded("INSTALLER").strip() == "uv":  # its environments have no pip
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, *source])
    return shlex.join([sys.executable, "-m", "pip", "install", *source])


def _recorded(name: str) -> str:
    """A file that the installer left. The leftovers of a build in a checkout have none."""
    texts = (found.read_text(name) for found in metadata.distributions(name="grn"))
    return next(filter(None, texts), "")
