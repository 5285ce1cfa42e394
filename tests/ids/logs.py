"""Made-up logs of services that share only ids."""

import json
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 3, 2, 10, 0, tzinfo=UTC)
RULE = r"""
[[links]]
pattern = 'req=(?P<request_id>\S+)|order=(?P<order_id>\S+)'
step = "request_id"
about = ["order_id"]
"""


def settle(before="", rule=RULE):
    Path("curator.toml").write_text(f"{before}\n{rule}")


def at(seconds):
    return (START + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")[:-6] + "Z"


def record(seconds, message, level="INFO", **fields):
    return json.dumps({"time": at(seconds), "level": level, "msg": message, **fields})


def text(seconds, message, level="INFO", logger="com.shop.Api"):
    return f"{at(seconds)} {level} {logger}: {message}"


def write(name, *lines):
    Path(name).parent.mkdir(exist_ok=True)
    with open(name, "a") as log:
        log.writelines(f"{line}\n" for line in lines)
    return name


def steps(cli, name, *options):
    """Return the service and the name of each step upstream."""
    found = cli.json("ancestors", name, *options)["vertices"]
    return sorted(
        (each["attributes"]["curator:service"][0], each["label"])
        for each in found
        if each["kinds"] == ["activity"]
    )


def unusual(answer):
    found = (each for each in answer["findings"] if not each["usual"])
    return [(each["kind"], each["service"], each["summary"]) for each in found]


def shop_lines(orders=60, faults=(), first=0):
    """Return the lines of `web`, in JSON, and of `stock`, in text with no route and no order id."""
    faults, chance, lines = dict(faults), random.Random(first), defaultdict(list)
    for number in range(first, first + orders):
        time, id, fault = number * 10, f"r-{number}", faults.get(number)
        wait = chance.uniform(0.01, 0.03) + (3 if fault == "slow" else 0)
        lines["web"].append(record(time, "started", request_id=id, method="POST", path="/orders"))
        total = chance.randint(20, 90)
        lines["web"].append(
            record(time + 0.002, "priced", request_id=id, order_id=f"o-{number}", total=total)
        )
        stock = [(0.004, "INFO", "reserving stock")] if fault != "no first line" else []
        if fault == "new first line":
            stock.insert(0, (0.003, "INFO", "serving from the replica"))
        stock.append((0.005, "INFO", f"picked {chance.randint(2, 5)} items"))
        if fault == "warning" or number % 5 == 1:
            said = "shelf is empty" if fault == "warning" else "cache is cold"
            stock.append((0.006, "WARNING", said))
        stock += [(0.007, "INFO", "checked the shelf"), (wait, "INFO", "reserved")]
        lines["stock"] += [text(time + t, f"{said} req={id}", level) for t, level, said in stock]
        lines["web"].append(record(time + wait + 0.002, "done", request_id=id))
        for probe in range(3):
            id, time = f"h-{number}-{probe}", time + 1 + probe / 10
            lines["web"].append(record(time, "started", request_id=id, method="GET", path="/ping"))
            lines["stock"].append(text(time + 0.001, f"ping req={id}"))
            lines["web"].append(record(time + 0.002, "done", request_id=id))
    return lines


def write_shop(**options):
    return [write(f"{name}.log", *lines) for name, lines in shop_lines(**options).items()]
