"""Whether a site lets anyone download a public competition's labels."""

import re

from affectbench_toolkit.codabench.client import Client, SiteError

LAST_KNOWN_AFFECTED = (1, 25)
FIRST_KNOWN_FIXED = (1, 31, 2)
_FOOTER = re.compile(r'id="version"[^>]*>\s*<a[^>]*>\s*v?(\d+(?:\.\d+)+)\s*<')


def warnings(client: Client) -> list[str]:
    """What to tell an organizer whose labels are about to be in a public competition."""
    try:
        footer = _FOOTER.search(client.front_page())
    except SiteError:
        footer = None
    version = tuple(map(int, footer[1].split("."))) if footer else ()
    if version >= FIRST_KNOWN_FIXED:
        return []
    runs = f"runs Codabench v{footer[1]}" if footer else "does not show its Codabench version"
    can = "can" if version and version[:2] <= LAST_KNOWN_AFFECTED else "may be able to"
    return [
        f"This site {runs}, so anyone {can} download a public competition's labels without "
        "signing in. Codabench fixed that in April 2026. To keep a phase's labels off the site, "
        "build with `affectbench: {blind: [PHASE]}`."
    ]
