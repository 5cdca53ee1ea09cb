"""Check that an installed fieldcard serves its first page, with the styles and the script that it names."""

import re
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

command = [sys.executable, "-m", "fieldcard", "open", "--no-browser"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    assert server.stdout
    try:
        address, fetch = server.stdout.readline().strip(), build_opener(ProxyHandler({})).open
        names = re.findall(r'"(/static/[\w.]+)"', page := fetch(address).read().decode())
        assert "Goats" in page and names and all(fetch(address.replace("/?", f"{n}?")).read() for n in names)
    finally:
        server.terminate()
