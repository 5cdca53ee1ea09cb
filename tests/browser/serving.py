"""Start `fieldcard open` as a user would, and make up a spreadsheet as untidy as a real one."""

import io
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import openpyxl

_SERVERS = {}


@contextmanager
def serve(folder):
    """Yield the address that the command prints."""
    command = [sys.executable, "-m", "fieldcard", "open", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        _SERVERS[folder] = server.pid
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def pause_workers(folder):
    """Hold up the work of this folder's server, which goes on answering."""
    os.killpg(_SERVERS[folder], signal.SIGSTOP)
    os.kill(_SERVERS[folder], signal.SIGCONT)
    try:
        yield
    finally:
        os.killpg(_SERVERS[folder], signal.SIGCONT)


def make_goat_workbook(count=120, seed=3, *, messy=True, girth="Heart girth (cm)"):
    random, book = np.random.default_rng(seed), openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Goat weighing, March"])
    sheet.append([])
    sheet.append(["Tag no", "Sex", girth, "Body length (cm)", "Live wt (kg)", "Remarks"])
    for number in range(count):
        chest = random.uniform(55, 90)
        length = chest / random.normal(1.15, 0.04)
        weight = chest**2 * length / 11500 * np.exp(random.normal(0, 0.075))
        sex, remark = random.choice(["F", "f", "M", "Female "]), "coughing" * (number % 17 == 0)
        sheet.append([f"G{number + 1:03}", sex, round(chest), round(length), round(weight, 1), remark])
    if messy:
        sheet["C8"], sheet["E30"], sheet["E60"], sheet["C41"] = "7l", "n/a", 559, f"{sheet['C41'].value} cm"
        sheet.append(["Total", None, None, None, 4321])
    book.save(content := io.BytesIO())
    return content.getvalue()
