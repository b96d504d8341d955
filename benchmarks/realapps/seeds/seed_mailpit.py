"""Start Mailpit and hand it a few messages. Its SMTP listener is a socket file, not a port."""

import base64
import json
import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

address = f"127.0.0.1:{os.environ['APP_PORT']}"
server = subprocess.Popen(
    [
        "mailpit",
        "--database",
        "mail.db",
        "--listen",
        address,
        "--smtp",
        "unix:smtp.sock:0600",
        "--disable-version-check",
        "--smtp-disable-rdns",
        "--block-remote-css-and-fonts",
    ]
)

while True:
    try:
        urllib.request.urlopen(f"http://{address}/readyz", timeout=5).close()
        break
    except OSError:
        if server.poll() is not None:
            sys.exit(1)
        time.sleep(0.1)

# No message holds a link or a remote image: Mailpit's link check would fetch them.
KINDS = [
    ("Invoice", "billing"),
    ("Welcome", "signup"),
    ("Weekly digest", "news"),
    ("Parcel", "shipping"),
]
for i in range(1, 61):
    title, tag = KINDS[i % 4]
    message = {
        "From": {"Email": f"{tag}@example.com", "Name": f"Example {tag}"},
        "To": [{"Email": f"customer{i % 7}@example.com"}],
        "Subject": f"{title} {i}",
        "Text": f"Hello,\n\nThis is message {i}.\n",
        "Tags": [tag],
    }
    if i % 3 != 1:
        message["HTML"] = f'<h1 style="color: teal">{title}</h1><p>This is <b>message {i}</b>.</p>'
    if tag == "billing":
        content = base64.b64encode(f"item,price\nmug,{i}\n".encode()).decode()
        message["Attachments"] = [{"Filename": f"invoice-{i}.csv", "Content": content}]
    request = urllib.request.Request(
        f"http://{address}/api/v1/send",
        json.dumps(message).encode(),
        {"Content-Type": "application/json"},
    )
    urllib.request.urlopen(request, timeout=30).close()

Path(".seeded").touch()
sys.exit(server.wait())
