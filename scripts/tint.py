"""Compiles WGSL files with Tint in a headless Chromium, and fails on any message."""

import json
import subprocess
import sys
import tempfile
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

LONGEST_WAIT_SECONDS = 600
# It mixes two operators without brackets. If Tint is not heard on this one, its silence on the others means nothing.
FAULTY = "fn bit(word: u32) -> u32 { return word >> 1u & 1u; }"
FLAGS = [
    "--headless",
    # Its sandbox needs rights that a container lacks, and it opens no page but this one.
    "--no-sandbox",
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-webgpu-adapter=swiftshader",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PAGE = b"""<!doctype html><script type="module">
const messages = [];
try {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    for (const code of await (await fetch("/shaders")).json()) {
        const info = await device.createShaderModule({ code }).getCompilationInfo();
        messages.push(info.messages.map((message) => `${message.lineNum}: ${message.message}`));
    }
} catch (error) {
    messages.push([String(error)]);
}
await fetch("/messages", { method: "POST", body: JSON.stringify(messages) });
</script>"""


def compile_all(sources: list[str]) -> list[list[str]]:
    """Tint's messages on each source."""
    answers: list[list[list[str]]] = []

    class Handler(BaseHTTPRequestHandler):
        def reply(self, body: bytes) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self) -> None:
            self.reply(json.dumps(sources).encode() if self.path == "/shaders" else PAGE)

        def do_POST(self) -> None:
            answers.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.reply(b"")

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    # The browser may open a connection and never use it.
    Handler.timeout = 5
    with (
        HTTPServer(("127.0.0.1", 0), Handler) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        server.timeout = 1
        command = ["chromium", *FLAGS, f"--user-data-dir={profile}", f"http://127.0.0.1:{server.server_port}/"]
        browser = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while not answers and browser.poll() is None and time.monotonic() < deadline:
            server.handle_request()
        browser.terminate()
        browser.wait()
    if not answers or len(answers[0]) != len(sources):
        sys.exit(f"Chromium did not compile the shaders: {answers[0][-1] if answers else 'it gave no answer'}")
    return answers[0]


def main() -> None:
    files = [Path(name) for name in sys.argv[1:]]
    on_faulty, *on_files = compile_all([FAULTY, *(file.read_text(encoding="utf-8") for file in files)])
    if not on_faulty:
        sys.exit("Tint let a faulty shader pass")
    faults = [f"{file.name}:{message}" for file, messages in zip(files, on_files, strict=True) for message in messages]
    if faults:
        sys.exit("\n".join(faults))
    print(f"Tint accepts {len(files)} shaders")


if __name__ == "__main__":
    main()
