"""Runs a piece of Ruby against the gems' source."""

import json
import subprocess

from tests.support import ROOT

PLUGINS = ROOT / "plugins"
JRUBY = ("jruby", "--dev")
_PRELUDE = """
%w[classifier delivery item].each { |name| require "curator_prov/#{name}" }
include CuratorProv
GIVEN = JSON.parse($stdin.read.force_encoding("UTF-8"))
def lines_of(records) records.map { |record| Item.encode("app", Time.at(1772359200), record) } end
def attempt(endpoint, lines, key = "key", **options)
  ["delivered", Delivery.new(endpoint, lines, key, **options).run]
rescue TemporaryError => e
  ["temporary", e.message]
rescue PermanentError => e
  ["permanent", e.message, e.undelivered]
end
"""


def run_ruby(code, interpreter=("ruby", "-w"), gem="fluentd", **given):
    """The code's last value. It finds the keyword arguments in `GIVEN`."""
    script = f"{_PRELUDE}\nputs JSON.generate([begin\n{code}\nend])"
    command = [*interpreter, "-I", PLUGINS / gem / "lib", "-e", script]
    run = subprocess.run(
        command, input=json.dumps(given), capture_output=True, text=True, timeout=120
    )
    assert run.returncode == 0, run.stderr
    assert "lib/curator_prov" not in run.stderr, run.stderr
    return json.loads(run.stdout)[0]
