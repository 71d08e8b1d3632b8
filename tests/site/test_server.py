"""The choice of the file server's port."""

import pytest

from linreg_core.exceptions import BuildError
from linreg_core.site import server


@pytest.fixture
def occupied_port(tmp_path):
    with server.open_server(tmp_path, 0) as first_server:
        yield first_server.server_port


def test_server_uses_free_port_if_default_is_occupied(occupied_port, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "DEFAULT_PORT", occupied_port)
    with server.open_server(tmp_path) as second_server:
        assert second_server.server_port != occupied_port


def test_server_rejects_requested_port_that_is_occupied(occupied_port, tmp_path):
    with pytest.raises(BuildError, match=f"Port {occupied_port} cannot be used"):
        server.open_server(tmp_path, occupied_port)
