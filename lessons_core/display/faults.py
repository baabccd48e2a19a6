"""Tell bad input, which deserves a sentence, from a bug, which deserves a traceback."""

from dis import opmap


def is_bad_input(error: Exception, home: str) -> bool:
    """Whether this ValueError comes from a `raise` in this package or in the module `home`.

    NumPy raises ValueError too, for mismatched shapes and the like. Those are bugs.
    """
    origin = error.__traceback__
    if not isinstance(error, ValueError) or origin is None:
        return False
    while origin.tb_next:
        origin = origin.tb_next
    module = origin.tb_frame.f_globals.get("__name__", "")
    on_purpose = origin.tb_frame.f_code.co_code[origin.tb_lasti] == opmap["RAISE_VARARGS"]
    return on_purpose and (module == home or module.partition(".")[0] == "lessons_core")
