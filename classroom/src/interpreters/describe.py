"""Prints, as JSON, what the sandbox must know of the Python that runs this."""

import glob
import json
import os
import site
import sys
import sysconfig


def loaded_files() -> "list[str]":
    """The program, its shared libraries, and any module that it loads at every start."""
    files = [getattr(module, "__file__", None) or "" for module in sys.modules.values()]
    if os.path.exists("/proc/self/maps"):
        with open("/proc/self/maps", encoding="utf-8") as maps:
            files += [line.split(None, 5)[-1].strip() for line in maps]
    return [file for file in files if os.path.isabs(file) and os.path.isfile(file)]


# The rest of sys.path stays closed, because a package that was installed for editing can put
# any folder of the teacher's there.
packages = site.getsitepackages()
reads = [sys.executable, os.path.join(sys.prefix, "pyvenv.cfg")]
reads += [sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED") or ""]
reads += packages + loaded_files()
if sys.base_prefix != "/usr":
    # A Python from conda or uv has its own copies of libraries such as OpenSSL.
    reads += glob.glob(os.path.join(glob.escape(sys.base_prefix), "lib", "*.so*"))

description = {
    "program": sys.executable,
    "version": sys.version.split()[0],
    "reads": reads,
    "packages": packages,
}
print(json.dumps(description))
