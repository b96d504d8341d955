"""Made-up mail, as a Maildir."""

import base64
import datetime
from email.message import EmailMessage

from seedkit import png

OWNER = "ada@example.test"
FIRST = ["Zoë", "Søren", "Amara", "José", "Łucja", "Tom", "Lan", "Piet"]
LAST = ["Müller", "O'Neill", "Okafor", "Peña", "Hart", "Visser", "Wójcik"]
TOPICS = ["Mooring fees", "Regatta", "Café rota", "Pier repairs", "Ferry times", "Boat show"]
MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August", "September"]
# How many messages each folder has. Its name is in IMAP's own UTF-7.
FOLDERS = {
    "": 58,
    "Sent": 8,
    "Drafts": 2,
    "Junk": 2,
    "Trash": 3,
    "Archive": 6,
    "Projects": 2,
    "Projects.Pier": 4,
    "Re&AOc-us": 3,
}
START = datetime.datetime(2024, 1, 8, 9, tzinfo=datetime.UTC)
NEWSLETTER = """<html><body><table align="left" width="100%" bgcolor="#eef4fa"><tr><td>
<h2>Harbour news</h2><p>The north pier opens again on Monday.</p><p>See you at the regatta.</p>
</td></tr></table></body></html>"""


def person(number):
    return FIRST[number % 8], LAST[number % 7], f"person{number}@example.test"


def ordinary(number, is_ours):
    first, last, email = person(number % 20)
    message, ends = EmailMessage(), [f'"{first} {last}" <{email}>', f"Ada Marsh <{OWNER}>"]
    message["From"], message["To"] = reversed(ends) if is_ours else ends
    topic = f"{TOPICS[number // 2 % 6]} in {MONTHS[number // 12 % 9]}"
    message["Subject"] = f"Re: {topic}" if number % 2 else topic
    message["Date"] = START + datetime.timedelta(hours=number * 31)
    message["Message-ID"] = f"<{number}@example.test>"
    if number % 2:
        message["In-Reply-To"] = message["References"] = f"<{number - 1}@example.test>"
    message.set_content(
        f"Hello,\n\nCan we talk about this on Friday?\n\n> {topic}\n\nBest wishes\n"
    )
    if number % 5 == 0:
        message.add_alternative(f"<p>Hello,</p><p>My notes on <b>{topic}</b>.</p>", subtype="html")
    if number % 7 == 0:
        picture = png((40, 90 + number, 170))
        message.add_attachment(picture, "image", "png", filename=f"photo-{number}.png")
    if number % 11 == 0:
        message.add_attachment("Berth,Fee\n12,340\n", "csv", filename="Gebühren.csv")
    return message.as_bytes()


def from_other_programs():
    """Mail that Python's own package would not write: each is a subject and the rest of it."""
    blocks = (b"Your berth is confirmed.\n", b"It is number 12, on the north pier.\n")
    yield (
        "Berth confirmation",
        "Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\n"
        + "".join(base64.encodebytes(block).decode() for block in blocks),
    )
    yield (
        "Minutes of the meeting",
        'Content-Type: multipart/mixed; boundary="part"\n\n'
        "--part\nContent-Type: text/plain\n\nThe minutes are attached.\n"
        "--part\nContent-Type: text/plain; charset=ISO-8859-1\n"
        'Content-Disposition: attachment; filename="Procès-verbal de la réunion.txt"\n\n'
        "All agreed.\n--part--\n",
    )
    yield "Harbour news", f"Content-Type: text/html\n\n{NEWSLETTER}\n"


def fill(root):
    number = 0
    for folder, count in FOLDERS.items():
        place = root / f".{folder}" if folder else root
        for part in ("cur", "new", "tmp"):
            (place / part).mkdir(parents=True)
        if folder:
            (place / "maildirfolder").touch()
        for _ in range(count):
            flags = "DS" if folder == "Drafts" else "FS" if number % 13 == 0 else "S"
            name = "unread:2," if not folder and number % 9 == 2 else f"read:2,{flags}"
            content = ordinary(number, is_ours=folder in ("Sent", "Drafts"))
            (place / "cur" / f"{1704700000 + number}.{name}").write_bytes(content)
            number += 1
    for day, (subject, rest) in zip((12, 17, 21), from_other_programs(), strict=True):
        head = f"From: Harbour master <master@example.test>\nTo: {OWNER}\nSubject: {subject}\n"
        head += f"Date: {day} Mar 2024 10:00:00 +0000\nMIME-Version: 1.0\n"
        (root / "cur" / f"{1704700042 + day - 6}.other:2,S").write_text(head + rest)
    (root / "subscriptions").write_text("".join(f"{name or 'INBOX'}\n" for name in FOLDERS))
