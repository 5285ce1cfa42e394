"""Recognises a file of OTLP/JSON, without importing the slow readers of the protocol."""

import re

is_otlp = re.compile(rb'(?:\xef\xbb\xbf)?\s*+\{\s*+"resource_?(?i:spans|logs|metrics)"').match
