"""Text in, `Analysis` out. This package imports no other part of Umbrage."""

import os

# ONNX Runtime reports usage to its makers unless this is set before it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
