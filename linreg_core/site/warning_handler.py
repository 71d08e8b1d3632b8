"""Failing the build on a Sphinx warning, whether `linreg` or `jupyter-book` started it."""

import logging
from pathlib import Path

from sphinx.application import ENV_PICKLE_FILENAME, Sphinx
from sphinx.util.logging import is_suppressed_warning


class FailOnWarningHandler(logging.Handler):
    """A logging handler that attaches itself to Sphinx's logger and records any warning.

    Parameters
    ----------
    app : Sphinx
        The application, whose ``suppress_warnings`` setting is respected.
    """

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self._app, self._has_warned = app, False
        logging.getLogger("sphinx").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        category = getattr(record, "type", ""), getattr(record, "subtype", "")
        self._has_warned |= not is_suppressed_warning(*category, self._app.config.suppress_warnings)

    def exit_if_warned(self, app: Sphinx, error: Exception | None) -> None:
        """Handle ``build-finished``: after a warning, fail this build and the next one.

        Parameters
        ----------
        app : Sphinx
            The application.
        error : Exception or None
            The exception that ended the build, if any.
        """
        if error or self._has_warned:
            # Otherwise Sphinx would cache the page as read, and not repeat the warning.
            Path(app.doctreedir, ENV_PICKLE_FILENAME).unlink(missing_ok=True)
        if self._has_warned and not error:
            raise SystemExit("The warnings above fail the build.")
