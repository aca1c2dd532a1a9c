"""Decode the small files that people write in an editor: goldcase.toml, and queries."""

import codecs


def decode_handwritten(data: bytes) -> str:
    """UTF-8 with or without its mark, or the marked UTF-16 that Windows tools save."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig")
