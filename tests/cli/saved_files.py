"""A text as editors and shells really save it."""

import codecs


def as_saved(text):
    """Maps a name for each way to the bytes."""
    windows = text.replace("\n", "\r\n")
    return {"CRLF": windows.encode(), "CR": text.replace("\n", "\r").encode(),
            "BOM": codecs.BOM_UTF8 + text.encode(), "BOM and CRLF": windows.encode("utf-8-sig"),
            "UTF-16": windows.encode("utf-16"), "no last line end": text.rstrip("\n").encode()}
