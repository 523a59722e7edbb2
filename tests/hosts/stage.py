"""Runs a host against a scripted model. Start it inside a network namespace that has only loopback.

Reads a play from standard input: `commands` to run in turn, their `environment`, and the model's `replies`.
Prints each command's output and every request that the model received.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8765  # The namespace is ours alone.
URL = f"http://127.0.0.1:{PORT}"
SUMMARY = "<summary>Work is under way.</summary>"


def is_summary_request(request):
    return "detailed summary" in json.dumps(request["messages"][-1])


def anthropic_events(reply, number):
    """A reply is {"text": ...} or {"tool": ..., "input": ...}, with an optional count of "tokens" used."""
    if "tool" in reply:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply["text"]}
    usage = {"input_tokens": reply.get("tokens", 100), "output_tokens": 5}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    stop = "tool_use" if "tool" in reply else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def model(replies, requests):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.partition("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            if not request.get("tools"):
                reply = {"text": "A title"}
            else:
                requests.append(request)
                reply = {"text": SUMMARY} if is_summary_request(request) else next(replies, {"text": "Done."})
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in anthropic_events(reply, len(requests)):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, *arguments):
            pass

    return ThreadingHTTPServer(("127.0.0.1", PORT), Model)


def raise_loopback():
    set_flags, up_and_running = 0x8914, 0x41
    with socket.socket() as probe:
        fcntl.ioctl(probe, set_flags, struct.pack("16sH22x", b"lo", up_and_running))


def main():
    play, requests, outputs = json.load(sys.stdin), [], []
    raise_loopback()
    with open("/proc/net/route") as routes:
        assert len(routes.readlines()) <= 1, "not an isolated network"
    threading.Thread(target=model(iter(play["replies"]), requests).serve_forever, daemon=True).start()
    for command in play["commands"]:
        done = subprocess.run(
            command, env=play["environment"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0, done.stdout + done.stderr
        outputs.append(done.stdout)
    json.dump({"requests": requests, "outputs": outputs}, sys.stdout)


if __name__ == "__main__":
    main()
