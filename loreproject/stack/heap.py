import ctypes

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it


def release_freed_memory() -> None:
    """glibc keeps the holes that loading the model and the dictionaries leaves: 35 MB in the web server."""
    if _malloc_trim:
        _malloc_trim(0)
