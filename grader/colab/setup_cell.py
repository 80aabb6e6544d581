# Run this first, and again whenever Colab gives you a new machine. It is safe to repeat.
# Leave GIT_URL empty to be asked for the kit's bundle, or paste the address of your course.
GIT_URL = ""  # @param {type:"string"}

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

kit = Path("mcp-lab").resolve()
if not kit.exists():
    with tempfile.TemporaryDirectory(dir=".") as staging:
        if GIT_URL:
            fetch = ["git", "clone", "--depth=1", "--", GIT_URL, f"{staging}/mcp-lab"]
        else:
            # Colab calls a second upload "mcp-lab-student.tar (1).gz".
            if not any(Path().glob("mcp-lab-*.gz")):
                from google.colab import files

                print("Choose the bundle from your facilitator: mcp-lab-student.tar.gz")
                files.upload()
            bundles = sorted(
                Path().glob("mcp-lab-*.gz"), key=lambda b: b.stat().st_mtime
            )
            if not bundles:
                raise SystemExit("That was not an mcp-lab-….tar.gz. Run this again.")
            Path(staging, "mcp-lab").mkdir()
            fetch = ["tar", "-xzf", str(bundles[-1]), "--strip-components=1"]
            fetch += ["-C", f"{staging}/mcp-lab"]
        fetched = subprocess.run(fetch, capture_output=True, text=True, check=False)
        if fetched.returncode or not Path(staging, "mcp-lab/course.toml").exists():
            if not GIT_URL:  # Out of the way, so that the next run asks for another.
                bundles[-1].rename(f"{bundles[-1]}.unusable")
            raise SystemExit(
                f"That is not the kit. Check it, and try again.\n{fetched.stderr}"
            )
        shutil.move(f"{staging}/mcp-lab", kit)

sys.path.insert(0, str(kit / "grader" / "colab"))
import rust_magic

rust_magic.set_up(kit, "NOTEBOOK")
