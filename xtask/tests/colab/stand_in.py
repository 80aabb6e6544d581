"""A stand-in for the three calls that the kit makes to `google.colab`. It is not Colab."""

import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

BROWSER = Path(os.environ["STAND_IN_BROWSER"])


def upload():
    for chosen in (BROWSER / "to-upload").iterdir():
        name = chosen.name
        if Path(name).exists():
            name = f"{chosen.stem} (1){chosen.suffix}"
        shutil.copy(chosen, name)


def blocking_request(request_type, timeout_sec):
    assert request_type == "get_ipynb"
    return {"ipynb": json.loads((BROWSER / "open.ipynb").read_text())}


files = SimpleNamespace(
    upload=upload, download=lambda path: shutil.copy(path, BROWSER / "downloads")
)
_message = SimpleNamespace(blocking_request=blocking_request)
