"""Turn a text file, however it was saved, into UTF-8 chunks of whole lines."""

import codecs
import re
from collections.abc import Generator, Iterator
from contextlib import closing

import polars as pl

from goldcase import limits
from goldcase.errors import InputError
from goldcase.read.files import RawFile

# Under 8 MiB, from which size polars' allocator maps fresh memory for every buffer.
CHUNK_BYTES = 6 * limits.MIB

# Stands for undecodable bytes. It is a noncharacter, which Unicode sets aside for such uses.
DAMAGE = "\ufdd0"
DAMAGED = "it holds bytes that are not text"
codecs.register_error("goldcase.mark", lambda error: (DAMAGE, getattr(error, "end", 0)))

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"PK\x03\x04": "an Excel workbook or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1\x15": "a Parquet file",
}
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html[ >])", re.IGNORECASE)
_THREE_BYTE_CHARACTER = re.compile(rb"[\xe0-\xf4]")


def marked_encoding(start: bytes) -> str | None:
    return next((name for bom, name in _BOMS.items() if start.startswith(bom)), None)


def chunks(file: RawFile) -> Iterator[bytes]:
    """Valid UTF-8 without a byte-order mark; every chunk ends in a line feed."""
    rest, offset, odd_ending = b"", 0, None
    for piece in _as_utf8(file):
        data = rest + piece if offset or rest else piece.removeprefix(codecs.BOM_UTF8)
        if not offset:
            odd_ending = _odd_line_ending(data)
        if odd_ending:
            data = data.replace(odd_ending, b"\n")
        cut = data.rfind(b"\n") + 1
        data, rest = data[:cut], data[cut:]
        if max(len(rest), data.find(b"\n")) > limits.RECORD_BYTES:
            raise InputError(
                f"{file.name}:{_line_at(file, offset)} is longer than the limit of "
                f"{limits.RECORD_BYTES // limits.MIB} MiB a line",
                "Export one record a line, or leave out the largest column.",
            )
        if data:
            yield _checked(file, data, offset)
            offset += len(data)
    if rest:
        # A file that was cut off may end inside a character, which says nothing of its encoding.
        whole = codecs.utf_8_decode(rest, "ignore", False)[1]
        cut_off = DAMAGE.encode() if whole < len(rest) else b""
        yield _checked(file, rest[:whole], offset) + cut_off + b"\n"


def head(file: RawFile) -> str:
    """The start of a file, to tell its layout by. It may stop in the middle of a line."""
    with closing(_as_utf8(file)) as pieces:
        start = next(pieces)[: limits.MIB].decode("utf-8-sig", "replace")
    return start.replace("\r", "\n")


def whole_text(file: RawFile) -> str:
    if file.path.stat().st_size > limits.DOCUMENT_BYTES:
        raise InputError(
            f"{file.name} is over the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB "
            "for a JSON or Markdown file",
            "Split it, or save it as JSON Lines, which may be of any size.",
        )
    return _checked(file, b"".join(_as_utf8(file)), 0).decode("utf-8-sig")


def split_lines(chunk: bytes) -> pl.Series:
    """A chunk's lines, each still with the carriage return that it may end in."""
    text = pl.Series("text", [chunk], pl.Binary).cast(pl.String)
    lines = text.str.split("\n").explode(empty_as_null=False)
    return lines.head(lines.len() - 1)


def _as_utf8(file: RawFile) -> Generator[bytes, None, None]:
    with file.path.open("rb") as stream:
        encoding = _encoding(file, stream.read(1024))
        stream.seek(0)
        decoder = codecs.getincrementaldecoder(encoding)("goldcase.mark")
        try:
            # Reading on to the line's end spares `chunks` two copies of nearly every piece.
            while piece := stream.read(CHUNK_BYTES) + stream.readline(CHUNK_BYTES):
                yield piece if encoding == "utf-8" else decoder.decode(piece).encode()
            yield decoder.decode(b"", final=True).encode()
        except UnicodeError as error:
            fix = file.setting("encoding", '"utf-16-le"') + "  or what it really is"
            raise InputError(f"{file.name} is not {encoding}: {error}", fix) from None


def _encoding(file: RawFile, start: bytes) -> str:
    for magic, what in _NOT_TEXT.items():
        if start.startswith(magic):
            fix = "Unpack it or save it as CSV, and give it the suffix of what it is."
            raise InputError(f"{file.name} is {what}, not text", fix)
    if _WEB_PAGE.match(start):
        fix = "The download may have met a login or error page. Fetch it again."
        raise InputError(f"{file.name} is a web page, not data", fix)
    declared = file.config.encoding
    if declared and declared != "utf-8" and _is_plainly_utf8(file, declared):
        declared = "utf-8"
    encoding = marked_encoding(start) or declared
    if not encoding and start.count(0) > len(start) / 8:
        guess = "utf-16-be" if start[::2].count(0) > start[1::2].count(0) else "utf-16-le"
        cause = f"{file.name} is full of zero bytes: it is binary, or UTF-16 without its mark"
        raise InputError(cause, file.setting("encoding", f'"{guess}"'))
    return encoding or "utf-8"


def _is_plainly_utf8(file: RawFile, declared: str) -> bool:
    """One file saved by Excel needs `encoding`, and that must not garble its source's others."""
    # A few GBK characters, such as 茅台, are also two-byte UTF-8, so those prove nothing there.
    is_single_byte = len("中".encode(declared, "replace")) == 1
    decoder, proved = codecs.getincrementaldecoder("utf-8")(), False
    with file.path.open("rb") as stream:
        while piece := stream.read(CHUNK_BYTES):
            try:
                decoder.decode(piece)
            except UnicodeError:
                return False
            proved |= (
                not piece.isascii() if is_single_byte else bool(_THREE_BYTE_CHARACTER.search(piece))
            )
    return proved


def _odd_line_ending(start: bytes) -> bytes | None:
    """A bare CR (old Macs), or the CR CR LF that Python's csv module can write on Windows."""
    sample = start[: limits.MIB]
    if sample.count(b"\r") > 2 * sample.count(b"\r\n") + sample.count(b"\n"):
        return b"\r"
    return b"\r\r\n" if b"\r\r\n" in sample else None


def _checked(file: RawFile, data: bytes, offset: int) -> bytes:
    """Mark a few bad bytes in what is plainly UTF-8; refuse what is some other encoding."""
    try:
        pl.Series([data], dtype=pl.Binary).cast(pl.String)  # several times faster than decode()
    except pl.exceptions.PolarsError:
        text = data.decode("utf-8", "goldcase.mark")
        lines = text.split("\n")
        bad = [index for index, line in enumerate(lines) if DAMAGE in line]
        good = sum(not line.isascii() for line in lines) - len(bad)
        if len(bad) > good and file.config.encoding != "utf-8":
            raise InputError(
                f"{file.name}:{_line_at(file, offset) + bad[0]} is not UTF-8",
                file.setting("encoding", '"gb18030"') + '  for Chinese Excel, "cp1252" for '
                'Western Excel, or "utf-8" to reject just the damaged rows',
            ) from None
        return text.encode()
    return data


def _line_at(file: RawFile, offset: int) -> int:
    line = 1
    for piece in _as_utf8(file):
        if offset <= 0:
            break
        line += piece.count(b"\n", 0, offset)
        offset -= len(piece)
    return line
