"""Writing a file so that an interruption leaves either its old or its new content."""

import os
from pathlib import Path


def write_atomically(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replace `path` with `content`, in UTF-8 if it is text. `durable` also waits for the disk."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    temp_path = path.with_name(f".{path.name}.{os.getpid()}.part")  # not shared between processes
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if path.exists() and path.read_bytes() == data:
            return
        with temp_path.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temp_path.replace(path)
    except PermissionError:
        raise PermissionError(
            f"{path} cannot be written. If a spreadsheet or another program has it open, save and "
            "close it there, then run the command again. Nothing is lost."
        ) from None
    finally:
        temp_path.unlink(missing_ok=True)
