"""Server-sent events, health, metrics and the live page. Needs the [web] extra."""

from edgegait.extras import require

require("web", "aiohttp")

from edgegait.outputs.web.output import WebOutput  # noqa: E402

__all__ = ["WebOutput"]
