"""The Python services on either side of the Java one: `shop.py order|invoice BUS PORT`."""

import logging
import queue
import sys
from pathlib import Path

import kafka
import pika
import stomp

from curator import ProvenanceLogger, link_logs
from curator.integrations.messages import Interceptor

COUNTRIES = ["DE", "FR", "IT", "CH", "ES"]


class Kafka:
    def __init__(self, port):
        self._broker = {"bootstrap_servers": f"127.0.0.1:{port}"}

    def send(self, body, headers):
        producer = kafka.KafkaProducer(**self._broker)
        pairs = [(name, value.encode()) for name, value in headers.items()]
        producer.send("orders", body.encode(), headers=pairs).get(60)
        producer.close()

    def receive(self):
        for record in kafka.KafkaConsumer("priced", auto_offset_reset="earliest", **self._broker):
            yield record.value.decode(), record.headers


class Amqp:
    def __init__(self, port):
        connection = pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", port))
        self._channel = connection.channel()
        self._channel.confirm_delivery()
        for name in ("orders", "priced"):
            self._channel.queue_declare(name, durable=True)

    def send(self, body, headers):
        self._channel.basic_publish("", "orders", body, pika.BasicProperties(headers=headers))

    def receive(self):
        for _, properties, body in self._channel.consume("priced", auto_ack=True):
            yield body.decode(), properties.headers


class Stomp(stomp.ConnectionListener):
    def __init__(self, port):
        self._frames, self._receipts = queue.Queue(), queue.Queue()
        self._connection = stomp.Connection([("127.0.0.1", port)])
        self._connection.set_listener("", self)
        self._connection.connect(wait=True)

    def on_message(self, frame):
        self._frames.put(frame)

    def on_receipt(self, frame):
        self._receipts.put(frame)

    def send(self, body, headers):
        self._connection.send("orders", body, headers=headers, receipt=body)
        self._receipts.get()

    def receive(self):
        self._connection.subscribe("priced", "1")
        while frame := self._frames.get():
            yield frame.body, frame.headers


def order(prov, bus):
    for country in COUNTRIES:
        with prov.activity("take order", used=f"basket-{country}"):
            bus.send(country, Interceptor(prov).sending("order"))


def invoice(prov, bus):
    for _, (body, headers) in zip(COUNTRIES, bus.receive(), strict=False):
        print(*(name for name in dict(headers) if name.startswith("prov")))
        with Interceptor(prov).handling("write invoice", headers) as step:
            path = Path(f"invoice-{body.split()[0]}.txt")
            path.write_text(body)
            step.generated(path)


if __name__ == "__main__":
    role, kind, port = sys.argv[1:]
    handler = logging.FileHandler(f"{role}.log")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger(role).addHandler(handler)
    link_logs()
    connect = {"kafka": Kafka, "amqp": Amqp, "jms": Stomp}[kind]
    work = {"order": order, "invoice": invoice}[role]
    work(ProvenanceLogger(logging.getLogger(role)), connect(int(port)))
