"""Webhooks that a test listens on."""

import json
import threading
import time

from tests.support.destination_stand_ins import WEBHOOK_SECRET, Reply, StandIn


class Gatekeeper(StandIn):
    """From `hold` on, requests take effect but get no answer until `release`."""

    def __init__(self):
        super().__init__()
        self.documents, self.writes, self.is_holding_one, self._is_open = {}, [], False, threading.Event()
        self.seconds = 0
        self.release()

    def settings(self):
        return {"type": "webhook", "url": self.url, "secret": WEBHOOK_SECRET}

    def hold(self):
        self._is_open.clear()

    def release(self):
        self.is_holding_one = False
        self._is_open.set()

    def answer(self, request):
        for change in json.loads(request.body):
            self.writes.append(change["id"])
            self.documents.pop(change["id"], None)
            if change["document"] is not None:
                self.documents[change["id"]] = change["document"]
        self.is_holding_one = not self._is_open.is_set()
        self._is_open.wait(120)
        time.sleep(self.seconds)
        return Reply(200)


class Listener(StandIn):
    """An alert webhook."""

    def __init__(self):
        super().__init__()
        self.alerts = []

    def answer(self, request):
        self.alerts.append(json.loads(request.body))
        return Reply(200)

    def heard(self):
        heard, self.alerts = [(each["event"], each["trouble"]) for each in self.alerts], []
        return heard
