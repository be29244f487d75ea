"""A tab of Chromium on the viewer's page, used as a person would use it."""

import hashlib
import io
from urllib.parse import urlsplit

import numpy as np
from PIL import Image


class Tab:
    def __init__(self, page, url):
        self.page = page
        self.errors = []
        self.requests = []
        self.host = urlsplit(url).netloc
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))
        page.on("request", lambda request: self.requests.append(request))
        page.goto(url)
        self.settle()

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def settle(self):
        """Waits for the full picture of the present look."""
        self["#picture[aria-busy=false]"].wait_for()

    def orders(self):
        """The body of each request for a frame so far."""
        return [one.post_data_json for one in self.requests if one.url.endswith("/api/frame")]

    def look(self):
        self.settle()
        return self.orders()[-1]["look"]

    def picture(self):
        """A digest of what the canvas shows."""
        self.settle()
        data = self["#picture"].evaluate("canvas => canvas.toDataURL()")
        return hashlib.sha256(data.encode()).hexdigest()

    def pixels(self):
        self.settle()
        return np.asarray(Image.open(io.BytesIO(self["#picture"].screenshot())).convert("RGB"))

    def centre(self):
        box = self["#picture"].bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, right, down):
        x, y = self.centre()
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y + down, steps=4)
        self.page.mouse.up()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def wait_for_step(self, step):
        self["#progress-text"].filter(has_text=f"step {step} of").wait_for()

    def step_to(self, *steps):
        for step in steps:
            self.press("Step")
            self.wait_for_step(step)

    def forgive(self, cause):
        """Insists that the console has errors of an expected cause, and forgets them."""
        assert any(cause in error for error in self.errors)
        self.errors = [error for error in self.errors if cause not in error]

    def strays(self):
        """Requests to anywhere but the viewer."""
        urls = [request.url.removeprefix("blob:") for request in self.requests]
        return [url for url in urls if urlsplit(url).netloc != self.host]
