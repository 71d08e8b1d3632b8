"""`linreg lab` in the checkout, with a real JupyterLab server."""

import json
import os
import sys
from contextlib import closing

import pytest
import websocket
from jupyter_client.session import Session

from linreg_core.cli import main
from tests.support import ROOT
from tests.support.environment import fetch_cells, start_linreg_lab


@pytest.fixture(scope="module")
def send_request(tmp_path_factory):
    """Start `linreg lab` for a user whose settings name another root directory and Python."""
    home = tmp_path_factory.mktemp("jupyter")
    kernel_spec = home / "kernels" / "python3" / "kernel.json"
    kernel_spec.parent.mkdir(parents=True)
    kernel_spec.write_text(json.dumps({"argv": ["another-python"]}), encoding="utf-8")
    config = json.dumps({"ServerApp": {"root_dir": str(home)}})
    (home / "jupyter_server_config.json").write_text(config, encoding="utf-8")
    variables = dict.fromkeys(["JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(home))
    command = [sys.executable, "-m", "linreg_core"]
    with start_linreg_lab(command, cwd=ROOT, env=os.environ | variables) as send_request:
        yield send_request


def evaluate_expression(send_request, expression, padding_length=0):
    """Evaluate an expression in a new python3 kernel, sent in a padded message."""
    response = send_request("api/kernels", b'{"name": "python3"}')
    url = f"{response.url.replace('http', 'ws', 1)}/{json.load(response)['id']}/channels"
    content = {"code": "", "silent": True, "user_expressions": {"value": expression}}
    message = Session().msg("execute_request", content, metadata={"padding": "x" * padding_length})
    options = {"header": ["Authorization: token test"], "http_no_proxy": ["*"], "timeout": 60}
    with closing(websocket.create_connection(url, **options)) as channel:
        channel.send(json.dumps(message | {"channel": "shell"}, default=str))
        replies = map(json.loads, channel)
        reply = next(reply for reply in replies if reply["msg_type"] == "execute_reply")
    return reply["content"]["user_expressions"]["value"]["data"]["text/plain"]


def test_lab_help_copies_no_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["lab", "--help"]) == 0
    assert "usage: linreg lab" in capsys.readouterr().out
    assert list(tmp_path.iterdir()) == []


def test_lab_opens_start_page(send_request):
    assert "/lab/tree/notebooks/START_HERE.md" in send_request("").url
    assert fetch_cells(send_request, "notebooks/02_collinearity.ipynb")


def test_kernel_uses_current_interpreter(send_request):
    assert evaluate_expression(send_request, "__import__('sys').prefix") == repr(sys.prefix)


def test_message_above_default_size_limit_reaches_kernel(send_request):
    assert evaluate_expression(send_request, "6 * 7", padding_length=11_000_000) == "42"
