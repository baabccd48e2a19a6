"""Run a chapter in a new kernel."""

import json
from dataclasses import dataclass

from jupyter_core.utils import ensure_async
from jupyter_server.utils import ApiPath
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from voila.execute import VoilaExecutor

from .chapters import Chapter
from .editions import Edition
from .kernels import Kernels

WIDGET = "application/vnd.jupyter.widget-view+json"
_START_SECONDS = 120


class ChapterFailed(Exception):
    """It did not get to its end. The message is for its readers."""


@dataclass(frozen=True)
class ChapterRun:
    """A kernel that has run a chapter, and the notebook with its outputs."""

    kernel_id: str
    notebook: NotebookNode
    edition: Edition
    stand_ins: dict[str, str]  # by the id of the widget's model


async def run_chapter(
    kernels: Kernels, chapter: Chapter, edition: Edition, with_stand_ins: bool = False
) -> ChapterRun:
    try:
        notebook = chapter.read()
    except ValueError as problem:
        kernels.log.error(problem)
        raise ChapterFailed(f"The file {chapter.name} is damaged or missing.") from None
    kernel_id = await kernels.start_kernel(path=ApiPath(""))
    kernel = kernels.get_kernel(kernel_id)
    executor: NotebookClient = VoilaExecutor(
        notebook,
        km=kernel,
        allow_errors=True,
        record_timing=False,
        store_widget_state=False,
        timeout=kernels.cell_seconds,
    )
    index = 0
    try:
        # nbclient's own way takes a dozen more open files, for channels that it does not use.
        client = executor.kc = kernel.client(context=kernel.context)
        client.allow_stdin = False
        client.start_channels(stdin=False, hb=False, control=False)
        await ensure_async(client.wait_for_ready(timeout=_START_SECONDS))
        await _call(executor, "quiet_widgets", f"hush(paint={with_stand_ins})")
        for index, cell in enumerate(notebook.cells):
            await executor.async_execute_cell(cell, index, store_history=False)
        await _call(executor, "quiet_widgets", "speak()")
        stand_ins = await _stand_ins(executor) if with_stand_ins else {}
    except BaseException as problem:
        if kernel_id in kernels:
            await kernels.shutdown_kernel(kernel_id, now=True)
        if isinstance(problem, CellTimeoutError):
            what = f"was still running after {kernels.cell_seconds} seconds"
        elif isinstance(problem, DeadKernelError):
            what = "made Python stop"
        else:
            raise
        failure = ChapterFailed(f"Cell {index + 1} of {chapter.name} {what}.")
        kernels.log.error(failure)
        raise failure from None
    finally:
        if executor.kc:
            executor.kc.stop_channels()
    return ChapterRun(kernel_id, notebook, edition, stand_ins)


async def _stand_ins(executor: NotebookClient) -> dict[str, str]:
    outputs = (output for cell in executor.nb.cells for output in cell.get("outputs", []))
    models = [each.data[WIDGET]["model_id"] for each in outputs if WIDGET in each.get("data", {})]
    answers = await _call(executor, "stand_ins", f"publish({models!r})")
    found = [each.data["text/plain"] for each in answers if "stand_ins" in each.get("metadata", {})]
    return json.loads(found[0]) if found else {}


async def _call(executor: NotebookClient, module: str, call: str) -> list[NotebookNode]:
    """Call a function of this package in the kernel, and leave no name behind there."""
    cells = executor.nb.cells
    cells.append(new_code_cell(f"__import__('{__package__}.{module}', fromlist=['']).{call}"))
    await executor.async_execute_cell(cells[-1], len(cells) - 1, store_history=False)
    outputs: list[NotebookNode] = cells.pop().outputs
    for error in (each for each in outputs if each.output_type == "error"):
        executor.log.error("\n".join(error.traceback))
    return outputs
