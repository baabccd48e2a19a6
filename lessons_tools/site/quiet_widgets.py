"""In a kernel that is running a chapter, keep widgets from announcing themselves.

No page is listening yet, and the one that joins asks for every widget's state. Passing on the
thousands of messages would take as long as the chapter does.
"""

from typing import Any

from ipykernel.comm.comm import BaseComm
from ipykernel.kernelbase import Kernel

from lessons_core.display import Explorer

_publish = BaseComm.publish_msg
_outputs: set[str] = set()  # nbclient fills Output widgets, so it has to hear from them


def hush(paint: bool) -> None:
    """Without `paint`, explorers leave their first pictures, which the page has, until seen."""
    Explorer.postpones_picture = not paint
    BaseComm.publish_msg = _publish_for_outputs  # type: ignore[method-assign]


def speak() -> None:
    Explorer.postpones_picture = False
    BaseComm.publish_msg = _publish  # type: ignore[method-assign]


def _publish_for_outputs(
    self: BaseComm, msg_type: str, data: Any = None, *more: Any, **named: Any
) -> None:
    if (
        msg_type == "comm_open"
        and (data or {}).get("state", {}).get("_model_name") == "OutputModel"
    ):
        _outputs.add(self.comm_id)
    self.kernel = Kernel.instance()  # or ipywidgets never sends on this comm again
    if self.comm_id in _outputs:
        _publish(self, msg_type, data, *more, **named)
