"""A text file's content, or a message that says why it is no text."""

import gzip
import zlib
from pathlib import Path

from hinkit.errors import InputError
from hinkit.ingest.tables.layout import setting

# How files that are often misnamed begin, and the ending under which they are read.
_SIGNATURES = {
    b"PK\x03\x04": ".xlsx",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"\x1f\x8b": ".gz",
    b"PAR1": ".parquet",
}


def read_as_utf8(path: Path, name: str, encoding: str) -> bytes:
    try:
        raw = path.read_bytes()
        raw = gzip.decompress(raw) if path.suffix.lower() == ".gz" else raw
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is no whole gzip file ({error}). Copy it again.") from None
    if encoding in ("utf-8", "utf-8-sig") and raw.isascii():
        return raw
    try:
        text = raw.decode(encoding)
        del raw
        return text.removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        raise InputError(_why_undecoded(name, encoding, error)) from None
    except (LookupError, ValueError):
        raise InputError(
            f"Unknown encoding {encoding!r} for {name}. Use a name such as 'utf-8' or 'cp1252'."
        ) from None


def _why_undecoded(name: str, encoding: str, error: UnicodeDecodeError) -> str:
    for signature, ending in _SIGNATURES.items():
        if error.object.startswith(signature):
            return f"{name} is no text, and begins as a {ending} file does. End its name in that."
    line = error.object.count(b"\n", 0, error.start) + 1
    return (
        f"{name} is not {encoding.removesuffix('-sig')} text: line {line} holds the byte "
        f"0x{error.object[error.start]:02x}. Save it as UTF-8, or state its encoding, such as "
        f"{setting('encoding', 'cp1252')}, or 'utf-16' for Excel's Unicode Text and PowerShell."
    )
