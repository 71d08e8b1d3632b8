"""Zip archives, built in memory."""

import io
import zipfile
from collections.abc import Mapping


def create_zip(members: Mapping[str, str | bytes]) -> bytes:
    """Return a zip archive of `members`, by name. Text that starts with "#!" is executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, or the permissions would be ignored
            info.external_attr = (0o100755 if content[:2] == "#!" else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
