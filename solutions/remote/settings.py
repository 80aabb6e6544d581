"""What the environment says. The page has a table of the variables."""

import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

PORT = int(os.environ.get("PORT") or 8000)
# The endpoint's public URL, such as "https://abacus.example/mcp".
URL = os.environ.get("ABACUS_URL") or f"http://127.0.0.1:{PORT}/mcp"
# The URL's host, such as "abacus.example". It has the port, if the URL has one.
HOST = urlsplit(URL).netloc
# The start of the URL, such as "https://abacus.example".
ORIGIN = f"{urlsplit(URL).scheme}://{HOST}"
DATA = Path(os.environ.get("ABACUS_DATA") or ".data")
if not DATA.is_dir():
    DATA.mkdir()
SECRET = os.environ.get("ABACUS_SECRET") or secrets.token_hex(32)
STATE_SECONDS = int(os.environ.get("ABACUS_STATE_SECONDS") or 300)
ISSUER = os.environ.get("ABACUS_ISSUER") or None
