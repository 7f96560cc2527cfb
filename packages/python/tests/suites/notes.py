"""A model store with a file for each user. The variable NOTES gives it a flaw. The tests add the declaration."""

import os
import signal
import time

import mnemotest

FLAW = os.environ.get("NOTES")


class Store:
    def __init__(self, sandbox: mnemotest.Sandbox):
        print("chatter")
        self.folder = sandbox.dir

    def file(self, user):
        return self.folder / f"{user.encode().hex()}.txt"

    def write(self, memory):
        if FLAW == "exits":
            os._exit(0)
        with self.file(memory.context).open("a") as file:
            print(memory.text, file=file)

    def read(self, user):
        if FLAW == "hangs" and user == "user1":
            os.kill(int(os.environ["PYTEST_PID"]), signal.SIGALRM)
            time.sleep(600)
        files = self.folder.glob(f"{user.encode().hex()}{'*' if FLAW == 'leaks' else ''}.txt")
        return [line for file in sorted(files) for line in file.read_text().splitlines()]

    def search(self, user, query, limit):
        return sorted(self.read(user), key=lambda text: -sum(word in text.lower() for word in query.split()))[:limit]


if FLAW == "has_no_search":
    del Store.search
