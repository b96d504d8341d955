"""Mailpit with a few messages. Its SMTP listener is a socket file, not a port."""

import base64

import seedkit

SERVER = (
    *("mailpit", "--database", "mail.db", "--listen", seedkit.ADDRESS),
    *("--smtp", "unix:/run/smtp.sock:0600", "--smtp-disable-rdns"),
    *("--disable-version-check", "--block-remote-css-and-fonts"),
)
# No message holds a link or a remote image: Mailpit's link check would fetch them.
KINDS = [
    ("Invoice", "billing"),
    ("Welcome", "signup"),
    ("Weekly digest", "news"),
    ("Parcel", "shipping"),
]


def send_messages():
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
            message["HTML"] = (
                f'<h1 style="color: teal">{title}</h1><p>This is <b>message {i}</b>.</p>'
            )
        if tag == "billing":
            content = base64.b64encode(f"item,price\nmug,{i}\n".encode()).decode()
            message["Attachments"] = [{"Filename": f"invoice-{i}.csv", "Content": content}]
        seedkit.request("POST", "/api/v1/send", message)


def seed():
    with seedkit.running(*SERVER, ready="/readyz"):
        send_messages()


seedkit.main(seed, lambda: seedkit.run(*SERVER))
