"""Every slow call here has an hour's budget, so a test that fails to stop one runs into its timeout."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import pytest

import pomcheck

HOUR = 3600


def interrupt(call):
    """The timer is a Python thread, so it fires only if the call has released the GIL."""
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    # A shell's background job starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)


def wait_until_idle():
    while True:
        before = time.process_time()
        time.sleep(0.1)
        if time.process_time() - before < 0.002:
            return


def endless(_):
    while True:
        pass


CALLS = {
    "analyze": lambda model: pomcheck.analyze(model, budget=HOUR),
    "check": lambda _: pomcheck.check(random=10**9, budget=HOUR),
    "learn": lambda model: pomcheck.learn("porl2", model, episodes=10**9, no_exact=True, device="cpu", budget=HOUR),
    "refute": lambda _: pomcheck.refute("value <= H", random=10**9, budget=HOUR),
    "function": lambda _: pomcheck.refute(lambda q: q.value <= q.H, random=10**9, budget=HOUR),
    "endless function": lambda _: pomcheck.refute(endless, budget=HOUR),
    "sweep": lambda model: pomcheck.sweep(model, over={"horizon": "30..40"}, show="value", budget=HOUR),
}


@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_stops_the_work(name, slow_model):
    interrupt(lambda: CALLS[name](slow_model))
    wait_until_idle()
    assert pomcheck.value("tiger", horizon=3).value == F(11549, 5000)


def test_ctrl_c_leaves_the_calls_of_other_threads_alone(slow_model, tmp_path):
    # The other call waits on a pipe for its model, so it is sure to be under way.
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        other = pool.submit(pomcheck.value, tmp_path / "pipe", budget=HOUR)
        with open(tmp_path / "pipe", "w") as pipe:
            interrupt(lambda: pomcheck.value(slow_model, budget=HOUR))
            pipe.write(pomcheck.Model.family("tiger", horizon=3).to_json())
        assert other.result().value == F(11549, 5000)


AT_EXIT = """
import os, sys, threading, time
import pomcheck

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.5)

# Its end keeps the process alive for several polls after the interpreter has begun to shut down.
sys.modules["slow"] = Slow()
threading.Thread(target=pomcheck.value, args=[sys.argv[1]], daemon=True).start()
# This returns once the call has opened the pipe, on which it then waits for ever.
os.open(sys.argv[1], os.O_WRONLY)
"""


def test_python_may_exit_while_a_daemon_thread_is_in_a_call(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    ended = subprocess.run([sys.executable, "-c", AT_EXIT, tmp_path / "pipe"], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_forked_process_can_go_on():
    whole = pomcheck.check("porl2.lemma-17", random=8)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(pomcheck.check, ["porl2.lemma-17"], {"random": 8}) == whole
