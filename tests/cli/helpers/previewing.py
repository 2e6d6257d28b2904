"""A running preview, and requests to it as its page makes them."""

import contextlib
import http.client
import json
import signal
import subprocess
import tempfile
from urllib.parse import urlsplit

import numpy as np
from support import PROGRAM

VIEW = {"file": 0, "page": 0, "width": 400, "height": 300, "zoom": 1, "x": 0.5, "y": 0.5}
DISPLAY = {"stretch": "auto", "red": 0, "green": 1, "blue": 2}


class Preview:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:")
        parts = urlsplit(self.address)
        self.port, self.query = parts.port, parts.query

    def send(self, method, target, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=100)
        connection.request(method, target, body, headers or {})
        return connection

    def fetch(self, *arguments, **options):
        with contextlib.closing(self.send(*arguments, **options)) as connection:
            response = connection.getresponse()
            response.body = response.read()
            return response

    def begin(self, route, **request):
        """Sends a request, and leaves its answer unread."""
        return self.send(
            "POST", f"/{route}?{self.query}", json.dumps(request), {"Content-Type": "application/json"}
        )

    def post(self, route, status=200, **request):
        with contextlib.closing(self.begin(route, **request)) as connection:
            response = connection.getresponse()
            body = response.read()
        assert response.status == status, body[:300]
        return json.loads(body) if response.getheader("Content-Type") == "application/json" else body

    def view(self, pipeline, status=200, **request):
        """Requests a view, and returns its JSON with each picture's pixels added as `rgba`."""
        body = self.post("view", status, pipeline=pipeline, **{**VIEW, **DISPLAY, **request})
        if status != 200:
            return body
        answer = description(body)
        for side in filter(answer.get, ("before", "after")):
            answer[side]["rgba"] = picture(body, answer[side])
        return answer

    def thumbnail(self, file):
        body = self.post("thumbnail", file=file)
        return picture(body, description(body))


def description(body):
    """Returns the JSON of a binary body, whose last four bytes give the JSON's length."""
    return json.loads(body[-4 - int.from_bytes(body[-4:], "little") : -4])


def picture(body, entry):
    width, height = entry["size"]
    return np.frombuffer(body, "u1", 4 * width * height, entry["offset"]).reshape(height, width, 4)


def window(pixels, entry):
    """The part of an image that a picture shows at 100%."""
    (x, y), (width, height) = entry["corner"], entry["size"]
    return pixels[y : y + height, x : x + width]


@contextlib.contextmanager
def previewing(*arguments, opens=False, program=PROGRAM):
    """Starts a preview and yields it. Afterwards it must exit with status 0, having printed no message."""
    command = [program, "preview", *([] if opens else ["--no-open"]), *arguments]
    with (
        tempfile.TemporaryFile("w+") as messages,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages, text=True) as process,
    ):
        try:
            yield Preview(process)
        finally:
            process.send_signal(signal.SIGTERM)
            status = process.wait(10)
            messages.seek(0)
            assert (status, messages.read()) == (0, "")
