"""Who may clear Snakemake's locks, and who is alone in a folder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tempner.cluster.locks import idle_folder
from tempner.core.errors import TempnerError
from tempner.core.files import write_text

LOCK = Path(".snakemake/locks/0.output.lock")
# Another node's `flock` cannot be seen from here, which is how a killed process looks too.
JOIN = """
import socket, sys
from tempner.cluster.locks import join_folder
socket.gethostname = lambda: sys.argv[1]
print(join_folder(), flush=True)
sys.stdin.read()
"""


def joining(host):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([sys.executable, "-c", JOIN, host], text=True, **pipes)
    return process, process.stdout.readline() == "True\n"


def join(host):
    process, alone = joining(host)
    return alone, process.communicate()[1]


def leave_a_lock(host):
    process, _ = joining(host)
    write_text(LOCK, "results/table5.csv\n")
    process.kill()
    process.communicate()


def test_a_second_run_is_not_alone_and_clears_nothing():
    first, alone = joining("a")
    assert alone
    assert join("a") == (False, "")
    write_text(LOCK, "")
    assert join("a") == (False, "")
    assert LOCK.exists()
    first.communicate()


def test_a_lock_from_this_host_is_cleared_though_another_host_ran_here_before():
    join("b")
    leave_a_lock("a")
    alone, said = join("a")
    assert alone
    assert "was killed" in said
    assert not LOCK.exists()


def test_a_lock_from_another_host_is_never_cleared():
    leave_a_lock("b")
    for mark in Path(".snakemake").rglob("*@b"):
        os.utime(mark, (0, 0))
    for _ in range(2):
        alone, said = join("a")
        assert not alone
        assert "a run on b has locked this folder" in said
    with pytest.raises(TempnerError, match="may be running in this folder, on b"), idle_folder():
        pass
    assert LOCK.exists()

    LOCK.unlink()  # As `--unlock` does. The other host is then forgotten.
    leave_a_lock("a")
    assert join("a")[0]
