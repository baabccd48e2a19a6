"""Start kernels by forking one process that has imported the course.

Such a kernel is ready in a tenth of a second and shares most of its memory with the others.
Forking is safe on Linux alone; elsewhere kernels start in Jupyter's usual way.
"""

import multiprocessing
import os
import sys
from importlib import import_module
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Thread
from typing import Any

from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning import LocalProvisioner

from .sparing import give_back_memory_at_each_rest, modules_unlisted

CAN_FORK = sys.platform == "linux"
COURSE_VARIABLE = "HIDDEN_CAUSES_SERVED_COURSE"
_NICENESS = 5  # the server comes first, since every reader waits on it


def start_fork_server(course: Path) -> None:
    """Returns when the imports are done."""
    os.environ[COURSE_VARIABLE] = str(course)
    os.environ["PYTHONSAFEPATH"] = "1"  # the installed library, and not one in the current folder
    multiprocessing.set_forkserver_preload([f"{__package__}.preloading"])
    first = multiprocessing.get_context("forkserver").Process()
    first.start()
    first.join()


class ForkingProvisioner(LocalProvisioner):
    process: Any

    async def launch_kernel(self, cmd: list[str], **options: Any) -> KernelConnectionInfo:
        assert self.parent
        child = multiprocessing.get_context("forkserver").Process(
            target=_run_kernel, args=(self.parent.connection_file, options["cwd"])
        )
        child.start()
        self.process = _AsPopen(child)
        self.pid = self.pgid = child.pid
        return self.connection_info


class _AsPopen:
    """As much of `subprocess.Popen` as LocalProvisioner uses."""

    stdin = stdout = stderr = None

    def __init__(self, child: BaseProcess) -> None:
        self._child, self.kill, self.terminate = child, child.kill, child.terminate

    def poll(self) -> int | None:
        return self._child.exitcode

    wait = poll  # it is called only once `poll` has seen the end

    def send_signal(self, number: int) -> None:
        if self._child.pid and self._child.is_alive():
            os.kill(self._child.pid, number)


def _run_kernel(connection_file: str, folder: str) -> None:
    from ipykernel.kernelapp import IPKernelApp
    from ipywidgets import register_comm_target

    os.setpgid(0, 0)  # so that its workers end with it. A session of its own would undo `nice`.
    os.nice(_NICENESS)
    os.chdir(folder)
    import_module(f"{__package__}.preloading").forget_library_if_edited()
    sys.path.insert(0, folder)  # this course's figures, wherever the server was started
    Thread(target=_end_with_server, daemon=True).start()
    options = ["--HistoryManager.enabled=False", "--IPKernelApp.parent_handle=1"]
    kernel = IPKernelApp.instance()
    with modules_unlisted():
        kernel.initialize(["-f", connection_file, *options])
    Thread(target=give_back_memory_at_each_rest, daemon=True).start()
    register_comm_target()  # ipywidgets does this on import, but only inside a kernel
    kernel.start()


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)
