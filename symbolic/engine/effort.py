"""How a method gives up: by saying that it does not apply, or by running out of time."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sympy.polys.polyerrors import BasePolynomialError

from symbolic.core.errors import Declined

POLL_SECONDS = 0.05
SYMPY_FAILURES = (BasePolynomialError, ArithmeticError, TypeError, ValueError, RecursionError)
"""sympy raises `TypeError` for a comparison that it cannot decide."""


@contextmanager
def trying(seconds: float) -> Iterator[None]:
    """Run a method, which has failed if it is too slow or if sympy rejects an expression."""
    try:
        with within(seconds):
            yield
    except SYMPY_FAILURES as error:
        raise Declined(f"the algebra failed ({type(error).__name__})") from error


class _Interrupt(BaseException):
    """Not an `Exception`, so that no handler inside sympy swallows it."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Raise `Declined` once the block has used this much processor time.

    The methods bound their own work, so this is only a net under sympy. A watching thread is used
    in place of an alarm signal, which belongs to the application and to its main thread.
    """
    finished, deciding = threading.Event(), threading.Lock()
    worker = ctypes.c_ulong(threading.get_ident())
    deadline = time.process_time() + seconds
    interrupt = type("Interrupt", (_Interrupt,), {})

    def watch() -> None:
        while not finished.wait(POLL_SECONDS):
            with deciding:
                if time.process_time() > deadline and not finished.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(interrupt))
                    return

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            yield
        finally:
            with deciding:
                finished.set()
    except _Interrupt as error:
        if not isinstance(error, interrupt):
            raise
        raise Declined(f"the algebra took more than {seconds:g} s") from None
