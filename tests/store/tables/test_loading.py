import subprocess
import sys

# Each module is tried in a fork of its own, where no other has been loaded for it.
PROGRAM = """
import importlib, multiprocessing, pkgutil
from sqlmodel import SQLModel
from brokenly.store import tables

def referred_to(name):
    importlib.import_module(f"{tables.__name__}.{name}")
    return [key.column.name for table in SQLModel.metadata.tables.values() for key in table.foreign_keys]

names = [module.name for module in pkgutil.iter_modules(tables.__path__)]
with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
    assert all(pool.map(referred_to, names, chunksize=1))
"""


def test_a_module_of_tables_brings_the_tables_that_it_refers_to():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
