"""Python imports this at start-up, since `curator run` puts its folder on PYTHONPATH.

Any Python may do so, even version 2, so this file keeps to syntax that they all accept.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
try:
    if sys.hexversion >= 0x03080000:
        __import__("curator_hook").start()
except Exception:  # the program must run all the same
    pass
sys.path[:] = [each for each in sys.path if os.path.abspath(each) != _folder]

# This module has hidden any other of its name, which must still run.
_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = _this
