"""The explorer as it is deployed: behind a real TLS proxy, and fed by a real shipper."""

import json
import logging
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from curator import Entity
from tests.support import needs

NGINX = """
daemon off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  # Under root, the workers run as `nobody`, who cannot write to the test's folder.
  client_body_buffer_size 1m;
  proxy_max_temp_file_size 0;
  client_body_temp_path temp;
  proxy_temp_path temp;
  fastcgi_temp_path temp;
  uwsgi_temp_path temp;
  scgi_temp_path temp;
  server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate cert.pem;
    ssl_certificate_key key.pem;
    location /tools/curator/ {{
      proxy_pass {upstream}/;
    }}
  }}
}}
"""

RSYSLOG = """
global(workDirectory="{folder}" maxMessageSize="1m")
module(load="imfile")
input(type="imfile" file="{path}" tag="shop")
template(name="as-written" type="string" string="%msg%\\n")
action(type="omfwd" target="127.0.0.1" port="{port}" protocol="tcp" template="as-written")
"""


@pytest.fixture(scope="module")
def browser():
    """A browser that accepts the certificate which the test makes."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--ignore-certificate-errors"]
        )


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield
            assert process.poll() is None
        finally:
            process.terminate()


@pytest.fixture
def proxy(cli, serve, tls):
    """The URL at which nginx serves the demo. As by default, it sends the server's own Host."""
    cli("demo", "--no-serve")
    server = serve("--base-path", "/tools/curator", env={"CURATOR_READ_TOKEN": "reading"})
    # nginx takes over the sockets that NGINX lists, so the system can choose the port.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, fd = listener.getsockname()[1], listener.fileno()
        listener.setblocking(False)
        Path("nginx.conf").write_text(NGINX.format(port=port, upstream=server.url))
        command = "nginx", "-p", Path.cwd(), "-c", "nginx.conf", "-e", "stderr"
        with running(*command, pass_fds=[fd], env=os.environ | {"NGINX": f"{fd};"}):
            yield f"https://127.0.0.1:{port}/tools/curator/"


@needs("chromium", "nginx")
def test_behind_a_tls_proxy_at_a_path(proxy, visit):
    screen = visit(f"{proxy}?id=tucson/report.pdf")
    for token, then in (("wrong", "not this server's read token"), ("reading", "names no unit")):
        screen.page.get_by_label("Read token").fill(token)
        screen.page.keyboard.press("Enter")
        screen.sees(then)
    screen.draws(7)
    assert screen.page.url.startswith(f"{proxy}ui/?id=")
    [cookie] = screen.page.context.cookies()
    assert (cookie["secure"], cookie["path"]) == (True, "/tools/curator/ui/")

    screen.click("Open in log viewer")
    screen.type("Text", "no unit")
    expect(screen.page.locator("#log-count")).to_have_text("1 line")
    assert "assuming Celsius" in json.loads(screen.download("Download"))["message"]
    screen.click("Sign out")
    screen.sees("Sign in to Curator")
    assert screen.page.url == f"{proxy}ui/"


@needs("chromium", "rsyslogd")
def test_live_fed_by_rsyslog(server, ui, service, visit):
    layout = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    service.handler.setFormatter(layout)
    settings = RSYSLOG.format(folder=Path.cwd(), path=service.path, port=server.ports["tcp"])
    Path("rsyslog.conf").write_text(settings)
    screen = visit(f"{ui}?view=logs&live=1")
    screen.sees("There are no log lines yet")
    with running("rsyslogd", "-n", "-i", "NONE", "-f", Path("rsyslog.conf").absolute()):
        service.log.info("the shop is open")
        screen.lists("the shop is open")
        with service.prov.activity("invoice") as step:
            service.log.warning("no rate for NOK")
            step.generated(Entity("invoice-7"))
        screen.lists("no rate for NOK", "the shop is open")
        screen.sees("1 warning", "#histogram")
        screen.click("no rate for NOK", "#grid")
        screen.click("Its lineage")
        screen.has_chosen("invoice")
