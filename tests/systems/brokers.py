"""Starts real message brokers in the working folder. Each function returns the broker's port."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.databases import free_port
from tests.plugins.java import QUICK_JVM
from tests.support import eventually

# Debian's program on the PATH is a wrapper that changes the user and the folders.
RABBITMQ = shutil.which("rabbitmq-server", path=f"/usr/lib/rabbitmq/bin:{os.environ['PATH']}")
OUTPUT = Path("background.txt")


class Programs(ExitStack):
    """Runs programs in the background, and stops them in the reverse order."""

    def __init__(self, class_path):
        super().__init__()
        self.java = ["java", *QUICK_JVM, "-cp", class_path]

    def start(self, *command, is_ready, **variables):
        with OUTPUT.open("a") as output:
            process = subprocess.Popen(
                list(map(str, command)), env=os.environ | variables, stdout=output, stderr=output
            )
        self.callback(_stop, process)
        eventually(lambda: process.poll() is not None or is_ready(), 300)
        assert process.poll() is None, OUTPUT.read_text()[-4000:]


def _stop(process):
    process.terminate()
    try:
        process.wait(60)
    finally:
        process.kill()


def kafka(programs):
    port, controller = free_port(), free_port()
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@127.0.0.1:{controller}",
        "log.dirs": Path("kafka").absolute(),
        "log.cleaner.dedupe.buffer.size": 2**21,
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
    }
    Path("kafka.properties").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    formatting = [
        "kafka.tools.StorageTool",
        "format",
        "-t",
        "A" * 21 + "Q",
        "-c",
        "kafka.properties",
    ]
    subprocess.run([*programs.java, *formatting], check=True, stdout=subprocess.DEVNULL)
    programs.start(*programs.java, "kafka.Kafka", "kafka.properties", is_ready=_listens(port))
    return port


def artemis(programs):
    port = free_port()
    programs.start(*programs.java, "shop.Artemis", port, is_ready=_listens(port))
    return port


def rabbitmq(programs):
    port, names, folder = free_port(), free_port(), Path("rabbitmq").absolute()
    folder.mkdir()
    # Erlang would otherwise leave its name server running, on a fixed port.
    programs.start("epmd", "-address", "127.0.0.1", "-port", names, is_ready=_listens(names))
    settings = {
        "NODENAME": "rabbit@localhost",
        "NODE_IP_ADDRESS": "127.0.0.1",
        "NODE_PORT": port,
        "DIST_PORT": free_port(),
        "MNESIA_BASE": folder,
        "LOG_BASE": folder,
        "ENABLED_PLUGINS_FILE": folder / "plugins",
        "SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1}",
    }
    variables = {f"RABBITMQ_{name}": str(value) for name, value in settings.items()}
    programs.start(
        RABBITMQ, is_ready=_listens(port), HOME=str(folder), ERL_EPMD_PORT=str(names), **variables
    )
    return port


def _listens(port):
    def is_open():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    return is_open
