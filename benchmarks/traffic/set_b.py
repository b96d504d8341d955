"""Benchmark set B. Start it with `python3 set_b.py --port N`; counts are at /__stats."""

from kit import (
    AJAX,
    App,
    Page,
    Socket,
    action,
    anchor,
    as_form,
    as_json,
    as_multipart,
    bare,
    button,
    checkbox,
    confirm,
    dump,
    expander,
    form,
    graphql,
    header,
    icon,
    native,
    on_blur,
    on_load,
    on_typing,
    pager,
    raw,
    read,
    select,
    serve,
    switch,
    tab,
    view,
    write,
)

TOKEN = "c41f9e07b2d85a63e0714cbd92f6a8d5"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
NEXTCLOUD = {"requesttoken": TOKEN, "OCS-APIRequest": "true"}
SUPABASE = {"apikey": TOKEN, "Content-Profile": "public"}
CHANNEL = dump({"channel": "BoardChannel", "board_id": 5})
RECORD_END = "\x1e"
RPC_ANSWER = '{"jsonrpc":"2.0","id":<<id>>,"result":<<result>>}'
XML = '<?xml version="1.0" encoding="utf-8"?>'

SIGNALR = Socket(
    "/hubs/dispatch?id=Zp3vK8wQ",
    '{"type":3,"invocationId":"<<id>>","result":<<result>>}' + RECORD_END,
    id_pattern=r'"invocationId":"(\d+)',
    handshake={'{"protocol":"json","version":1}' + RECORD_END: "{}" + RECORD_END},
)
STOMP = Socket(
    "/ws/websocket",
    "MESSAGE\ndestination:/user/queue/replies\nsubscription:sub-0\nmessage-id:1\n\n<<result>>\0",
    handshake={
        "CONNECT\naccept-version:1.2\nheart-beat:0,0\n\n\0": "CONNECTED\nversion:1.2\n\n\0",
        "SUBSCRIBE\nid:sub-0\ndestination:/user/queue/replies\n\n\0": "",
    },
    protocol="v12.stomp",
)
CABLE = Socket(
    "/cable",
    dump({"identifier": CHANNEL, "message": "<<#result>>"}),
    greeting='{"type":"welcome"}',
    handshake={
        dump({"command": "subscribe", "identifier": CHANNEL}): dump(
            {"identifier": CHANNEL, "type": "confirm_subscription"}
        )
    },
    protocol="actioncable-v1-json",
)
HASURA = Socket(
    "/v1/graphql",
    '{"id":"<<id>>","type":"next","payload":{"data":<<result>>}}',
    handshake={'{"type":"connection_init"}': '{"type":"connection_ack"}'},
    protocol="graphql-transport-ws",
)
SHAREDB = Socket(
    "/sharedb",
    '{"a":"op","c":"notes","d":"minutes","data":<<result>>}',
    handshake={'{"a":"hs","id":null}': '{"a":"hs","protocol":1,"id":"e81c","type":"json0"}'},
)
FIREBASE = Socket(
    "/.ws?v=5&ns=minutes-app",
    '{"t":"d","d":{"r":<<id>>,"b":{"s":"ok","d":<<result>>}}}',
    id_pattern=r'"r":(\d+)',
    greeting='{"t":"c","d":{"t":"h","d":{"ts":1717200000000,"v":"5","s":"Qx81"}}}',
)
MOPIDY = Socket("/mopidy/ws", RPC_ANSWER)
TRUENAS = Socket("/api/current", RPC_ANSWER)


def rpc(socket, method, params):
    """A JSON-RPC call on a socket."""
    return socket.send({"jsonrpc": "2.0", "id": "<<#seq>>", "method": method, "params": params})


def signalr(target, *arguments):
    """A SignalR hub invocation."""
    call = {"arguments": arguments, "invocationId": "<<seq>>", "target": target, "type": 1}
    return SIGNALR.send(dump(call) + RECORD_END)


def stomp(destination, body):
    """A STOMP frame for a Spring controller."""
    return STOMP.send(f"SEND\ndestination:{destination}\n\n{dump(body)}\0")


def cable(name, **data):
    """An Action Cable channel action."""
    inner = dump({**data, "action": name})
    return CABLE.send({"command": "message", "identifier": CHANNEL, "data": inner})


def hasura(query, **variables):
    """An operation over graphql-ws, which wraps every kind in a subscribe message."""
    operation = {"query": query, "variables": variables}
    return HASURA.send({"id": "<<seq>>", "type": "subscribe", "payload": operation})


def firebase(verb, **body):
    """A Firebase Realtime Database request."""
    return FIREBASE.send({"t": "d", "d": {"r": "<<#seq>>", "a": verb, "b": body}})


def frappe(method, **fields):
    """A Frappe whitelisted method."""
    return as_form(f"POST /api/method/{method}", fields, AJAX | {"X-Frappe-CSRF-Token": TOKEN})


def trpc(procedure, data):
    """A batched tRPC call. Queries are posted too, as with `methodOverride`."""
    return as_json(f"POST /api/trpc/{procedure}?batch=1", {"0": {"json": data}})


def server_action(digest, *arguments):
    """A Next.js server action."""
    headers = {"Next-Action": digest, "Accept": "text/x-component"}
    return raw("POST /w/acme/bookings", "text/plain;charset=UTF-8", dump(arguments), headers)


def aura(controller, method, /, **params):
    """A Salesforce Lightning action."""
    call = {"id": "<<seq>>;a", "descriptor": f"aura://{controller}Controller/ACTION${method}"}
    fields = {
        "message": {"actions": [call | {"callingDescriptor": "UNKNOWN", "params": params}]},
        "aura.context": {"mode": "PROD", "app": "one:one"},
        "aura.token": TOKEN,
    }
    return as_form(f"POST /aura?r=<<seq>>&aura.{controller}.{method}=1", fields, {})


def apex(classname, method, **params):
    """An Apex method called from a Lightning web component."""
    return aura("ApexAction", "execute", classname=classname, method=method, params=params)


def primefaces(source, fields=""):
    """A PrimeFaces partial request."""
    common = f"javax.faces.partial.ajax=true&javax.faces.source={source}&form=form"
    body = f"{common}&{fields}&javax.faces.ViewState=-4417:8802"
    return as_form("POST /sistema/pedidos.xhtml", body, AJAX | {"Faces-Request": "partial/ajax"})


def jmap(method, **arguments):
    """A JMAP method call."""
    using = ["urn:ietf:params:jmap:core", "urn:ietf:params:jmap:mail"]
    calls = [[method, {"accountId": "u91", **arguments}, "0"]]
    return as_json("POST /jmap/api/", {"using": using, "methodCalls": calls}, BEARER)


def soap(operation, content):
    """A SOAP 1.1 call."""
    envelope = (
        f'{XML}<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>'
        f'<{operation} xmlns="http://tempuri.org/">{content}</{operation}></s:Body></s:Envelope>'
    )
    headers = {"SOAPAction": f'"http://tempuri.org/{operation}"'}
    return raw("POST /Servisler/Ogrenci.asmx", "text/xml; charset=utf-8", envelope, headers, "xhr")


def aws(target, body):
    """A call in the AWS JSON protocol."""
    return raw("POST /", "application/x-amz-json-1.1", dump(body), {"X-Amz-Target": target})


def grpc_web(method, name):
    """A gRPC-Web call whose message has one short string field."""
    message = f"\n{chr(len(name))}{name}"
    frame = f"\0\0\0\0{chr(len(message))}{message}"
    content_type = "application/grpc-web+proto"
    return raw(f"POST /{method}", content_type, frame, {"X-Grpc-Web": "1"}, encoding="binary")


def mediawiki(fields):
    """A MediaWiki Action API call."""
    return as_form("POST /w/api.php", f"{fields}&format=json&formatversion=2")


PAGES = [
    Page(
        "/app/purchase-order",
        "Purchasing",
        [
            "Order|Supplier|Amount",
            "PO-014|Northwind|1,200",
            "PO-015|Delta Paper|86",
            "PO-016|Koala IT|940",
        ],
        [
            read(
                "Frappe",
                on_load(),
                frappe(
                    "frappe.desk.reportview.get",
                    doctype="Purchase Order",
                    fields=["name", "supplier"],
                    start="0",
                    page_length="20",
                ),
            ),
            write(
                "Frappe view settings",
                tab("Report View"),
                frappe(
                    "frappe.model.utils.user_settings.save",
                    doctype="Purchase Order",
                    user_settings={"last_view": "Report"},
                ),
            ),
            read(
                "Frappe",
                on_typing("Supplier"),
                frappe("frappe.desk.search.search_link", txt="<<v>>", doctype="Supplier"),
            ),
            read(
                "Frappe",
                button("Run report"),
                frappe(
                    "frappe.desk.query_report.run",
                    report_name="Purchase Analytics",
                    filters={"range": "Monthly"},
                ),
            ),
            write(
                "Frappe",
                icon("♡", "Like"),
                frappe(
                    "frappe.desk.like.toggle_like",
                    doctype="Purchase Order",
                    name="PO-014",
                    add="Yes",
                ),
            ),
            write(
                "ERPNext",
                button("Hold", True),
                frappe(
                    "erpnext.buying.doctype.purchase_order.purchase_order.update_status",
                    status="On Hold",
                    name="PO-015",
                ),
            ),
            read(
                "ERPNext",
                expander("Item details"),
                frappe(
                    "erpnext.stock.get_item_details.get_item_details",
                    args={"item_code": "A4-80", "doctype": "Purchase Order", "qty": 1},
                ),
            ),
            action(
                "Akaunting",
                "Mark Received",
                "/1/purchases/bills/15/received",
                "Bill marked as received!",
            ),
            action("Akaunting", "Duplicate", "/1/purchases/bills/16/duplicate", "Bill duplicated!"),
            action(
                "Perfex CRM",
                "Convert to invoice",
                "/admin/estimates/convert_to_invoice/14",
                "Converted.",
            ),
            view(
                "Akaunting",
                "Reconciliations",
                "/1/banking/reconciliations",
                "Statements matched so far.",
            ),
            view("Akaunting", "Transfers", "/1/banking/transfers", "Money moved between accounts."),
        ],
    ),
    Page(
        "/wiki/Lighthouses",
        "Encyclopedia",
        [
            "Article|Editor|Size",
            "Fresnel lens|Orla|18 kB",
            "Foghorn|Dev|7 kB",
            "Lightship|Mina|11 kB",
        ],
        [
            write(
                "MediaWiki",
                icon("☆", "Keep an eye on this page"),
                mediawiki(f"action=watch&titles=Foghorn&token={TOKEN}"),
            ),
            read(
                "MediaWiki",
                form("Show changes", "text|Wikitext|textarea"),
                mediawiki("action=compare&fromtitle=Foghorn&toslots=main&totext-main=<<text>>"),
            ),
            write(
                "MediaWiki preference",
                select("Text size", "0=Small", "1=Standard", "2=Large"),
                mediawiki(
                    f"action=options&optionname=vector-font-size&optionvalue=<<v>>&token={TOKEN}"
                ),
            ),
            action(
                "MediaWiki",
                "rollback",
                "/w/index.php?title=Foghorn&action=rollback&from=Dev&token=5d2e%2B%5C",
                "The edits were reverted.",
                "notice",
            ),
            view(
                "MediaWiki",
                "undo",
                "/w/index.php?title=Foghorn&action=edit&undoafter=88&undo=91",
                "Compare the two revisions first.",
                in_row=True,
            ),
            view(
                "MediaWiki",
                "Move",
                "/wiki/Special:MovePage/Lightship",
                "Pages that link to this title.",
                in_row=True,
            ),
            view(
                "MediaWiki",
                "Deletion log",
                "/w/index.php?title=Special:Log&type=delete",
                "The most recent deletions.",
            ),
            action(
                "Drupal Flag",
                "Add to reading list",
                "/flag/flag/reading_list/31?destination=/node/31&token=Hq2x",
                "Added to your list.",
                "json",
            ),
            action(
                "Drupal",
                "Run cron",
                "/admin/reports/status/run-cron?token=u8Wm",
                "Cron ran successfully.",
                in_row=False,
            ),
            action(
                "Drupal",
                "Set as default",
                "/admin/appearance/default?theme=olivero&token=Lk40",
                "Olivero is now the default theme.",
                in_row=False,
            ),
            read(
                "Drupal Views",
                pager("Next ›"),
                as_form(
                    "POST /views/ajax?_wrapper_format=drupal_ajax",
                    "view_name=articles&view_display_id=page_1&page=1&_drupal_ajax=1",
                ),
            ),
        ],
    ),
    Page(
        "/webmail/?_task=mail",
        "Mail",
        [
            "Sender|Subject|Received",
            "Priya|Contract draft|Mon",
            "Hosting|Renewal|Tue",
            "Olle|Photos|Wed",
        ],
        [
            read(
                "JMAP",
                header("Received"),
                jmap(
                    "Email/query",
                    filter={"inMailbox": "mb1"},
                    sort=[{"property": "receivedAt", "isAscending": True}],
                    limit=30,
                ),
            ),
            write(
                "JMAP",
                expander("Open message"),
                jmap("Email/set", update={"M41": {"keywords/$seen": True}}),
            ),
            read(
                "JMAP",
                button("Check for new mail"),
                jmap("Email/changes", sinceState="7741", maxChanges=50),
            ),
            write(
                "Roundcube",
                icon("⚑", "Not Flagged"),
                as_form(
                    "POST /webmail/?_task=mail&_action=mark",
                    "_uid=88&_flag=flagged&_mbox=INBOX&_remote=1",
                ),
            ),
            read(
                "Roundcube",
                on_typing("To"),
                as_form(
                    "POST /webmail/?_task=mail&_action=autocomplete",
                    "_search=<<v>>&_reqid=<<now>>&_remote=1",
                ),
            ),
            write(
                "Roundcube",
                anchor("Compact"),
                as_form(
                    "POST /webmail/?_task=mail&_action=expunge", "_mbox=INBOX&_reload=1&_remote=1"
                ),
            ),
            write(
                "Roundcube folder state",
                button("Folders"),
                as_form(
                    "POST /webmail/?_task=mail&_action=save-pref",
                    "_name=collapsed_folders&_value=INBOX&_remote=1",
                ),
            ),
            action(
                "SquirrelMail",
                "Purge",
                "/src/empty_trash.php?smtoken=Tg71",
                "The folder is empty.",
                in_row=False,
            ),
            action(
                "phpList",
                "Stop these emails",
                "/lists/?p=unsubscribe&uid=a90c3e&jo=1",
                "You will get no more newsletters.",
                "notice",
            ),
            view(
                "Roundcube",
                "Compose",
                "/webmail/?_task=mail&_action=compose",
                "Recent correspondents.",
            ),
            view(
                "SquirrelMail",
                "Sent",
                "/src/right_main.php?mailbox=INBOX.Sent",
                "Messages you have sent.",
            ),
        ],
    ),
    Page(
        "/Dispatch/Overview",
        "Deliveries",
        ["Parcel|Driver|Due", "P-3301|Sam|11:00", "P-3302|Ines|12:30", "P-3303|Yusuf|15:15"],
        [
            read("SignalR", on_load(), signalr("GetOpenDeliveries", "north")),
            write(
                "SignalR",
                select("Driver", "Sam", "Ines", "Yusuf", in_row=True),
                signalr("AssignDriver", 3301, "<<v>>"),
            ),
            write("SignalR", button("Arrived", True), signalr("CheckIn", 3302)),
            read("SignalR", expander("Route"), signalr("RouteFor", 3303)),
            write(
                "Spring STOMP",
                form("Post", "content|Note to drivers"),
                stomp("/app/chat", {"sender": "desk", "content": "<<content>>", "type": "CHAT"}),
            ),
            read(
                "Spring STOMP",
                pager("Earlier"),
                stomp("/app/chat.history", {"before": 4410, "size": 20}),
            ),
            read(
                "OData batch in SAPUI5",
                tab("Tomorrow"),
                raw(
                    "POST /sap/opu/odata/sap/ZDELIVERY_SRV/$batch",
                    "multipart/mixed;boundary=batch_1a",
                    "--batch_1a\r\nContent-Type: application/http\r\n\r\n"
                    "GET Deliveries?$skip=0&$top=20 HTTP/1.1\r\n\r\n\r\n--batch_1a--",
                ),
            ),
            write(
                "OData batch in SAPUI5",
                checkbox("Fragile", True),
                raw(
                    "POST /sap/opu/odata/sap/ZDELIVERY_SRV/$batch",
                    "multipart/mixed;boundary=batch_2b",
                    "--batch_2b\r\nContent-Type: multipart/mixed; boundary=changeset_7\r\n\r\n"
                    "--changeset_7\r\nContent-Type: application/http\r\n\r\n"
                    "MERGE Deliveries('3301') HTTP/1.1\r\nContent-Type: application/json\r\n\r\n"
                    '{"Fragile":<<v>>}\r\n--changeset_7--\r\n--batch_2b--',
                ),
            ),
            action(
                "small Spring app", "Delivered", "/parcels/3302/delivered", "Parcel signed for."
            ),
            action(
                "small Express app",
                "Call next",
                "/counter/2/next",
                "Ticket 48 has been called.",
                in_row=False,
            ),
            view(
                "carrier site",
                "Track and confirm",
                "/tracking/confirm",
                "Where each parcel is now.",
            ),
            view("small Spring app", "Book a pickup", "/pickups/book", "Free slots this week."),
        ],
    ),
    Page(
        "/b/5/roadmap",
        "Roadmap",
        ["Card|List|Points", "Offline mode|Ideas|8", "CSV export|Doing|3", "New logo|Done|2"],
        [
            write("Action Cable", icon("↓", "Lower"), cable("move", card_id=71, position=2)),
            write(
                "Action Cable",
                select("Estimate", "1", "3", "5", "8"),
                cable("estimate", card_id=72, points="<<v>>"),
            ),
            read(
                "Hasura",
                tab("Activity"),
                hasura(
                    "subscription Feed($b: Int!) "
                    "{ events(where: {board_id: {_eq: $b}}) { id text } }",
                    b=5,
                ),
            ),
            write(
                "Hasura",
                checkbox("Done", True),
                hasura(
                    "mutation ($id: Int!, $d: Boolean) { update_cards_by_pk(pk_columns: {id: $id}, "
                    "_set: {done: $d}) { id } }",
                    id=72,
                    d="<<#v>>",
                ),
            ),
            read(
                "Apollo persisted query",
                pager("More cards"),
                as_json(
                    "POST /gateway/graphql",
                    {
                        "operationName": "BoardCards",
                        "variables": {"after": "Y3Vyc29yOjM"},
                        "extensions": {"persistedQuery": {"version": 1, "sha256Hash": TOKEN * 2}},
                    },
                ),
            ),
            write(
                "Apollo persisted query",
                icon("▲", "Me too"),
                as_json(
                    "POST /gateway/graphql",
                    {
                        "operationName": "CardUpvote",
                        "variables": {"id": "71"},
                        "extensions": {
                            "persistedQuery": {"version": 1, "sha256Hash": TOKEN[::-1] * 2}
                        },
                    },
                ),
            ),
            read(
                "Linear",
                checkbox("Show archived"),
                graphql(
                    "/graphql",
                    "query Issues($all: Boolean) "
                    "{ issues(includeArchived: $all) { nodes { id title } } }",
                    {"all": "<<#v>>"},
                    BEARER,
                ),
            ),
            action(
                "Kanboard",
                "Assign to me",
                "/?controller=TaskModificationController&action=assignToMe&task_id=71"
                "&csrf_token=4b1e7c90d2",
                "Task updated.",
            ),
            action(
                "Kanboard",
                "Start timer",
                "/?controller=SubtaskStatusController&action=timer&timer=start&subtask_id=9",
                "Timer started.",
                "json",
                "▶",
            ),
            action(
                "MantisBT style PHP",
                "Stick",
                "/bug_stick.php?bug_id=73&bug_stick_token=20240601",
                "Operation successful.",
            ),
            view(
                "Kanboard",
                "Close this task",
                "/?controller=TaskStatusController&action=close&task_id=72",
                "Closing would hide the task from the board.",
                in_row=True,
            ),
        ],
    ),
    Page(
        "/pad/minutes",
        "Minutes",
        [
            "Point|Speaker|Length",
            "Budget|Hana|10 min",
            "Hiring|Luis|15 min",
            "Summer party|Wen|5 min",
        ],
        [
            write(
                "ShareDB",
                on_typing("Summary", "textarea"),
                SHAREDB.send(
                    {
                        "a": "op",
                        "c": "notes",
                        "d": "minutes",
                        "v": 14,
                        "seq": "<<#seq>>",
                        "op": [{"p": ["body", 0], "si": "<<v>>"}],
                    }
                ),
            ),
            read(
                "Firebase Realtime Database",
                tab("Attendees"),
                firebase("q", p="/meetings/m4/attendees", h=""),
            ),
            write(
                "Firebase Realtime Database",
                switch("Attending"),
                firebase("p", p="/meetings/m4/attendees/u7", d="<<#v>>"),
            ),
            write(
                "Firebase Realtime Database",
                on_blur("Venue"),
                firebase("m", p="/meetings/m4", d={"venue": "<<v>>"}),
            ),
            read(
                "Firestore REST",
                header("Speaker"),
                as_json(
                    "POST /v1/projects/pad/databases/(default)/documents:runQuery",
                    {
                        "structuredQuery": {
                            "from": [{"collectionId": "points"}],
                            "orderBy": [{"field": {"fieldPath": "speaker"}}],
                        }
                    },
                ),
            ),
            read(
                "Outline",
                button("History"),
                as_json("POST /api/revisions.list", {"documentId": "d-41", "limit": 25}),
            ),
            read(
                "Outline",
                expander("Source document"),
                as_json("POST /api/documents.info", {"id": "budget-Kq81"}),
            ),
            write(
                "Outline",
                button("Use as template"),
                as_json("POST /api/documents.templatize", {"id": "d-41"}),
            ),
            action(
                "small Sinatra app",
                "I'll be there",
                "/meetings/4/rsvp/yes",
                "See you there.",
                in_row=False,
            ),
            action(
                "DokuWiki plugin",
                "Approve",
                "/doku.php?id=minutes:june&approve=1",
                "This version is approved.",
                in_row=False,
            ),
            view("Outline", "Export", "/settings/export", "Formats that are available."),
            view("Outline", "Archive", "/archive", "Minutes of earlier years."),
        ],
    ),
    Page(
        "/ui/media-server",
        "Media server",
        [
            "Name|Kind|Used",
            "tank/music|Dataset|210 GB",
            "tank/films|Dataset|1.4 TB",
            "Morning mix|Playlist|2 h",
        ],
        [
            read(
                "TrueNAS",
                on_load(),
                rpc(TRUENAS, "pool.dataset.query", [[], {"extra": {"flat": True}}]),
            ),
            write("TrueNAS", button("Scrub"), rpc(TRUENAS, "pool.scrub.run", ["tank"])),
            write(
                "TrueNAS", switch("SMB"), rpc(TRUENAS, "service.start", ["cifs", {"silent": False}])
            ),
            read(
                "Mopidy",
                expander("Browse"),
                rpc(MOPIDY, "core.library.browse", {"uri": "local:directory"}),
            ),
            write("Mopidy", icon("⏭", "Next"), rpc(MOPIDY, "core.playback.next", {})),
            write("Mopidy", button("Shuffle"), rpc(MOPIDY, "core.tracklist.shuffle", {})),
            read(
                "aria2",
                tab("Stopped"),
                as_json(
                    "POST /jsonrpc",
                    {
                        "jsonrpc": "2.0",
                        "id": "<<seq>>",
                        "method": "aria2.tellStopped",
                        "params": [-1, 1000],
                    },
                ),
            ),
            write("Jellyfin", button("Scan library"), bare("POST /Library/Refresh", BEARER)),
            action(
                "SABnzbd",
                "Resume",
                "/api?mode=queue&name=resume&value=SABnzbd_nzo_k2&apikey=e7",
                "Resumed.",
                "json",
                "⏵",
                'href="#"',
            ),
            action(
                "Plex",
                "Watched",
                "/:/scrobble?key=812&identifier=com.plexapp.plugins.library",
                "Done.",
                "json",
                "✓",
                'href="#"',
            ),
            action(
                "Headphones", "Want", "/queueAlbum?AlbumID=3f9a&ArtistID=b1", "The album is wanted."
            ),
            view(
                "TrueNAS",
                "Replication",
                "/ui/data-protection/replication",
                "Datasets copied each night.",
            ),
        ],
    ),
    Page(
        "/w/acme/bookings",
        "Bookings",
        [
            "Guest|Slot|Length",
            "Tara Quinn|Mon 10:00|30",
            "Ravi Shah|Mon 14:00|15",
            "Jo Ames|Tue 09:00|60",
        ],
        [
            read(
                "tRPC",
                tab("Cancelled"),
                trpc("viewer.bookings.get", {"filters": {"status": "cancelled"}, "limit": 10}),
            ),
            write(
                "tRPC in Cal.com",
                icon("⇡", "Show earlier in the list"),
                trpc("viewer.eventTypeOrder", {"ids": [12, 11, 13]}),
            ),
            write(
                "tRPC in Cal.com",
                select("Time zone", "UTC", "Asia/Tokyo"),
                trpc("viewer.updateProfile", {"timeZone": "<<v>>"}),
            ),
            read(
                "Next.js server action",
                pager("Show 10 more"),
                server_action("40" + TOKEN + "1b7e90aa", {"offset": 10, "limit": 10}),
            ),
            write(
                "Next.js server action",
                button("No-show", True),
                server_action("60" + TOKEN + "f3c2d418", "bk_72", True),
            ),
            read(
                "Supabase function",
                form("Find times", "day|Day|date"),
                as_json("POST /rest/v1/rpc/available_slots", {"p_day": "<<day>>"}, SUPABASE),
            ),
            write(
                "Supabase function",
                button("Get a ticket"),
                as_json("POST /rest/v1/rpc/get_or_create_ticket", {"p_event": 12}, SUPABASE),
            ),
            write(
                "Supabase table",
                on_blur("Guest name", True),
                as_json("PATCH /rest/v1/bookings?id=eq.73", {"guest": "<<v>>"}, SUPABASE),
            ),
            action(
                "small Django app", "Decline", "/booking/73/decline/", "The guest has been told."
            ),
            view(
                "Cal.com",
                "Reschedule",
                "/reschedule/9fKx2",
                "Other times that are free.",
                in_row=True,
            ),
            view(
                "help page",
                "Cancellation policy",
                "/legal/cancel",
                "Bookings are free to cancel a day ahead.",
            ),
        ],
    ),
    Page(
        "/lightning/o/Lead/list",
        "Leads",
        [
            "Lead|Company|Rating",
            "Al Brandt|Orbis|Hot",
            "Su Lin|Pixelo|Warm",
            "Ed Moss|Grainco|Cold",
        ],
        [
            read(
                "Salesforce",
                expander("Quick look"),
                aura(
                    "RecordUi",
                    "getRecordWithFields",
                    recordId="00Q5g01",
                    fields=["Lead.Name", "Lead.LastModifiedDate"],
                ),
            ),
            write(
                "Salesforce",
                select("Rating", "Hot", "Warm", "Cold", in_row=True),
                aura(
                    "RecordUi",
                    "updateRecord",
                    recordId="00Q5g02",
                    recordInput={"fields": {"Rating": "<<v>>"}},
                ),
            ),
            read(
                "Salesforce Apex",
                on_typing("Search this list", "search"),
                apex("LeadTable", "findLeads", searchKey="<<v>>"),
            ),
            write(
                "Salesforce Apex",
                button("Get next lead"),
                apex("LeadQueue", "getNextLead", queue="Inbound"),
            ),
            read(
                "Metabase",
                button("Pipeline chart"),
                as_json("POST /api/dashboard/4/dashcard/19/card/27/query", {"parameters": []}),
            ),
            read(
                "Metabase",
                header("Company"),
                as_json(
                    "POST /api/dataset",
                    {
                        "database": 2,
                        "type": "query",
                        "query": {"source-table": 8, "order-by": [["asc", ["field", 61, None]]]},
                    },
                ),
            ),
            write(
                "Metabase",
                form("Done", "name|Question name"),
                as_json(
                    "POST /api/card",
                    {
                        "name": "<<name>>",
                        "display": "table",
                        "dataset_query": {
                            "database": 2,
                            "type": "query",
                            "query": {"source-table": 8},
                        },
                    },
                ),
            ),
            write(
                "HubSpot form",
                form("Get the report", "email|Work email|email"),
                as_multipart(
                    "POST /submissions/v3/public/submit/formsnext/multipart/4410/7be1",
                    "email=<<email>>&hs_context={}",
                    via="xhr",
                ),
            ),
            action(
                "Perfex CRM", "Lost", "/admin/leads/mark_as_lost/33", "Lead marked as lost.", "json"
            ),
            action(
                "small CodeIgniter app",
                "Nudge owner",
                "/crm/reminder/lead/34",
                "Reminder sent.",
                glyph="🔔",
            ),
            view(
                "SuiteCRM",
                "Create Lead",
                "/index.php?module=Leads&action=EditView",
                "Check for duplicates first.",
            ),
        ],
    ),
    Page(
        "/console/",
        "Infrastructure",
        [
            "Resource|Region|State",
            "api-prod|eu-1|Running",
            "reports|us-2|Idle",
            "assets|eu-1|Running",
        ],
        [
            read(
                "AWS console",
                button("Reload"),
                aws("Logs_20140328.DescribeLogGroups", {"limit": 50}),
            ),
            write(
                "AWS console",
                button("New password", True),
                aws("secretsmanager.RotateSecret", {"SecretId": "reports/db"}),
            ),
            read(
                "gRPC-Web",
                tab("Revisions"),
                grpc_web("deploy.v1.ReleaseService/ListReleases", "apps/api-prod"),
            ),
            write(
                "gRPC-Web",
                button("Go live", True),
                grpc_web("deploy.v1.ReleaseService/PromoteRelease", "releases/88"),
            ),
            read(
                "Zabbix API",
                select("Severity", "2=Warning", "4=High"),
                raw(
                    "POST /api_jsonrpc.php",
                    "application/json-rpc",
                    dump(
                        {
                            "jsonrpc": "2.0",
                            "method": "problem.get",
                            "params": {"severities": ["<<#v>>"]},
                            "id": 1,
                        }
                    ),
                ),
            ),
            write(
                "Nextcloud WebDAV",
                icon("🗑", "Discard"),
                bare("DELETE /remote.php/dav/files/ops/old.log", NEXTCLOUD),
            ),
            write(
                "Nextcloud view setting",
                header("Resource"),
                as_json(
                    "PUT /apps/files/api/v1/views/files/sorting_mode",
                    {"value": "basename"},
                    NEXTCLOUD,
                ),
            ),
            action(
                "Webmin",
                "Apply Configuration",
                "/apache/restart.cgi?redir=index.cgi",
                "The server was reloaded.",
                in_row=False,
            ),
            action(
                "pfSense style PHP",
                "Wake",
                "/services_wol.php?mac=02:00:00:4a:11:0c&if=lan",
                "Magic packet sent.",
                glyph="⏻",
            ),
            action(
                "Joomla",
                "Check-in",
                "/administrator/index.php?option=com_modules&task=modules.checkin&cid[]=9&c41f=1",
                "1 module checked in.",
                glyph="🔒",
            ),
            view("product docs", "Install", "/docs/install", "How to set up the agent."),
            view("Jenkins", "Build History", "/view/all/builds", "The latest builds."),
        ],
    ),
    Page(
        "/sistema/pedidos.xhtml",
        "Pedidos",
        [
            "Pedido|Cliente|Valor",
            "501|Rita Alves|R$ 90",
            "502|Caio Melo|R$ 240",
            "503|Bia Nunes|R$ 35",
        ],
        [
            read(
                "PrimeFaces",
                pager("Próxima"),
                primefaces(
                    "form:tabela",
                    "form:tabela_pagination=true&form:tabela_first=10&form:tabela_rows=10",
                ),
            ),
            read(
                "PrimeFaces",
                form("Pesquisar", "nome|Cliente"),
                primefaces(
                    "form:j_idt24", "form:nome=<<nome>>&javax.faces.partial.render=form:tabela"
                ),
            ),
            write(
                "PrimeFaces",
                button("Faturar", True),
                primefaces("form:tabela:0:j_idt41", "javax.faces.partial.render=form:tabela"),
            ),
            write(
                "PrimeFaces cell edit",
                on_blur("Observação"),
                primefaces(
                    "form:tabela",
                    "javax.faces.behavior.event=cellEdit&form:tabela_cellInfo=1,2"
                    "&form:tabela:1:obs=<<v>>",
                ),
            ),
            action(
                "small PHP app",
                "Excluir",
                "/sistema/pedido_acao.php?acao=excluir&cod=503",
                "Pedido excluído.",
                attrs=confirm("Tem certeza?"),
            ),
            action("small Laravel app", "Dar baixa", "/contas/502/quitar", "Pagamento registrado."),
            action(
                "small Django app",
                "Estornar",
                "/pagamento/estorno/501/",
                "Valor devolvido.",
                glyph="↩",
            ),
            view("small Laravel app", "Contas a pagar", "/contas/pagar", "Vencimentos deste mês."),
            view(
                "small PHP app", "Cadastrar cliente", "/sistema/cadastrar.php", "Clientes recentes."
            ),
        ],
        "pt-BR",
    ),
    Page(
        "/negozio/catalogo",
        "Catalogo",
        ["Prodotto|Marca|Prezzo", "Moka|Alba|24 €", "Tazzine|Vela|12 €", "Macinino|Alba|39 €"],
        [
            action(
                "PrestaShop",
                "Rimuovi dal carrello",
                "/carrello?delete=1&id_product=6&token=91c0",
                "Carrello aggiornato.",
                "json",
                "✕",
            ),
            action(
                "small PHP app",
                "Metti in vetrina",
                "/admin/prodotti.php?vetrina=1&id=7",
                "Prodotto in vetrina.",
            ),
            view(
                "PrestaShop",
                "Ordina per prezzo",
                "/3-cucina?order=product.price.asc",
                "Dal meno caro.",
            ),
            view(
                "shop help page",
                "Annullare un ordine",
                "/content/7-annullare-un-ordine",
                "Hai quattordici giorni di tempo.",
            ),
            write(
                "OpenCart",
                icon("♥", "Lista dei desideri"),
                as_form("POST /index.php?route=account/wishlist/add", "product_id=40"),
            ),
            write(
                "Magento",
                button("Confronta", True),
                native("/catalog/product_compare/add/", "product=41&uenc=aHR0cA&form_key=Zr81kQ"),
            ),
            read(
                "Magento",
                form("Calcola spedizione", "cap|CAP"),
                as_json(
                    "POST /rest/it/V1/guest-carts/k3Zq/estimate-shipping-methods",
                    {"address": {"country_id": "IT", "postcode": "<<cap>>"}},
                    AJAX,
                ),
            ),
            read(
                "Shopware",
                select("Marca", "Alba", "Vela"),
                as_json(
                    "POST /store-api/product-listing/0189c4",
                    {"manufacturer": "<<v>>", "p": 1},
                    {"sw-access-key": "SWSC41"},
                ),
            ),
        ],
        "it",
    ),
    Page(
        "/beheer/vrijwilligers/",
        "Vrijwilligers",
        ["Naam|Dienst|Dag", "Fleur|Bar|vrijdag", "Daan|Kassa|zaterdag", "Noud|Opbouw|zondag"],
        [
            action(
                "small PHP app",
                "Inschrijven",
                "/rooster.php?dienst=12&actie=inschrijven",
                "Je staat op het rooster.",
            ),
            action(
                "small Symfony app",
                "Aanwezig",
                "/beheer/aanwezigheid/8/1",
                "Aanwezigheid opgeslagen.",
                glyph="✔",
            ),
            view("association site", "Lid worden", "/aanmelden", "Zo werkt het lidmaatschap."),
            view(
                "small Symfony app", "Afmeldingen", "/beheer/afmeldingen", "Wie deze week niet kan."
            ),
            write(
                "htmx",
                form("Opslaan", "tel|Telefoon"),
                as_form("PUT /vrijwilligers/8", "tel=<<tel>>", {"HX-Request": "true"}),
            ),
            read(
                "htmx active search",
                on_typing("Zoeken", "search"),
                as_form("POST /vrijwilligers/zoek", "term=<<v>>", {"HX-Request": "true"}),
            ),
            read(
                "Parse",
                header("Dag"),
                raw(
                    "POST /parse/classes/Dienst",
                    "text/plain",
                    dump(
                        {"where": {}, "order": "dag", "_method": "GET", "_ApplicationId": "rooster"}
                    ),
                ),
            ),
            write(
                "Parse",
                checkbox("Sleutelhouder", True),
                raw(
                    "POST /parse/classes/Dienst/xK3p9",
                    "text/plain",
                    dump({"sleutel": "<<#v>>", "_method": "PUT", "_ApplicationId": "rooster"}),
                ),
            ),
        ],
        "nl",
    ),
    Page(
        "/biblioteka/konto",
        "Wypożyczenia",
        ["Tytuł|Autor|Termin", "Lalka|Prus|12.06", "Solaris|Lem|19.06", "Chłopi|Reymont|30.06"],
        [
            action(
                "library catalogue",
                "Prolonguj",
                "/biblioteka/prolongata.php?egz=4471",
                "Termin został przedłużony.",
            ),
            action(
                "small PHP app",
                "Usuń z półki",
                "/biblioteka/index.php?akcja=usun&id=19",
                "Pozycja usunięta.",
                glyph="✖",
            ),
            view(
                "library catalogue",
                "Zapisz się do biblioteki",
                "/biblioteka/zapisy",
                "Wystarczy dowód osobisty.",
            ),
            read(
                "jqGrid",
                header("Autor"),
                as_form(
                    "POST /biblioteka/dane.php",
                    "_search=false&nd=<<now>>&rows=20&page=1&sidx=autor&sord=asc",
                ),
            ),
            write(
                "jqGrid",
                on_blur("Notatka"),
                as_form("POST /biblioteka/dane.php", "notatka=<<v>>&id=2&oper=edit"),
            ),
        ],
        "pl",
    ),
    Page(
        "/sprava/clanky",
        "Články",
        [
            "Název|Rubrika|Datum",
            "Jarní trhy|Akce|2. 4.",
            "Nová lávka|Obec|9. 5.",
            "Svoz odpadu|Služby|1. 6.",
        ],
        [
            action("Nette signal", "Smazat", "/sprava/clanky?id=3&do=smazat", "Článek byl smazán."),
            action(
                "Nette signal",
                "Zveřejnit",
                "/sprava/clanky?grid-id=4&do=grid-zverejnit",
                "Článek je veřejný.",
                "json",
            ),
            view("Nette", "Koš", "/sprava/clanky/smazane", "Smazané články."),
            view(
                "Nette",
                "Upravit",
                "/sprava/clanky/upravit/4",
                "Poslední verze článku.",
                in_row=True,
            ),
            read(
                "Nette data grid",
                form("Filtrovat", "nazev|Název"),
                native("/sprava/clanky", "nazev=<<nazev>>&_do=grid-filter-submit"),
            ),
            write(
                "Nette form",
                form("Odeslat", "text|Vzkaz|textarea"),
                native("/sprava/clanky", "text=<<text>>&send=Odeslat&_do=vzkazForm-submit"),
            ),
        ],
        "cs",
    ),
    Page(
        "/panel/ogrenciler.asp",
        "Öğrenciler",
        ["Ad|Sınıf|Not", "Elif Ay|9-A|88", "Can Er|9-B|74", "Naz Ok|10-A|95"],
        [
            action(
                "classic ASP app",
                "Sil",
                "/panel/islem.asp?islem=sil&id=21",
                "Kayıt silindi.",
                glyph="🗑",
            ),
            action(
                "small PHP app",
                "Pasif yap",
                "/panel/durum.php?ogrenci=22&durum=0",
                "Durum güncellendi.",
            ),
            view("small PHP app", "Yeni ekle", "/panel/ekle.php", "Önce sınıfı seçin."),
            view("small PHP app", "Onay bekleyenler", "/panel/onay.php", "Bekleyen başvurular."),
            read(
                "ASMX web service",
                select("Sınıf", "9-A", "9-B"),
                soap("OgrenciListele", "<sinif><<v>></sinif>"),
            ),
            write(
                "ASMX web service",
                form("Kaydet", "puan|Puan|number"),
                soap("NotGir", "<no>21</no><puan><<puan>></puan>"),
            ),
        ],
        "tr",
    ),
    Page(
        "/system/user",
        "用户管理",
        ["用户|部门|积分", "王芳|研发部|320", "李强|市场部|85", "赵敏|财务部|140"],
        [
            read(
                "RuoYi",
                on_load(),
                as_form(
                    "POST /system/user/list",
                    "pageSize=10&pageNum=1&orderByColumn=createTime&isAsc=desc",
                ),
            ),
            write(
                "RuoYi",
                switch("用户状态"),
                as_form("POST /system/user/changeStatus", "userId=2&status=1"),
            ),
            read(
                "Spring admin panel",
                form("查询", "name|角色名称"),
                as_json(
                    "POST /api/sysRole/selectPage",
                    {"current": 1, "size": 10, "roleName": "<<name>>"},
                ),
            ),
            write(
                "Spring admin panel",
                button("领取", True),
                as_json("POST /api/coupon/receive", {"couponId": 7}),
            ),
            action(
                "Discuz plugin",
                "签到",
                "/plugin.php?id=k_misign:sign&operation=qiandao&formhash=7a1c",
                "签到成功。",
                "json",
                in_row=False,
            ),
            action("ThinkPHP", "置顶", "/admin/member/top/id/3.html", "操作成功。", "notice"),
            view("RuoYi", "重置密码", "/system/user/resetPwd/2", "请先核对用户信息。", in_row=True),
        ],
        "zh-CN",
    ),
    Page(
        "/bbs/board.php?bo_table=free",
        "자유게시판",
        ["제목|글쓴이|조회", "모임 안내|민수|41", "사진 공유|지우|17", "질문 있어요|서연|9"],
        [
            action(
                "Gnuboard",
                "추천",
                "/bbs/good.php?bo_table=free&wr_id=12&good=good",
                "이 글을 추천하셨습니다.",
                "notice",
            ),
            action(
                "Gnuboard",
                "삭제",
                "/bbs/delete.php?bo_table=free&wr_id=13&token=5e0b",
                "삭제되었습니다.",
                attrs=confirm("정말 삭제하시겠습니까?"),
            ),
            view(
                "Gnuboard", "글쓰기", "/bbs/write.php?bo_table=free", "게시판 규칙을 확인해 주세요."
            ),
            read(
                "eGovFrame",
                anchor("2"),
                native("/cop/bbs/selectBoardList.do", "bbsId=BBSMSTR_01&pageIndex=2&searchCnd=0"),
            ),
            write(
                "Gnuboard",
                form("댓글등록", "wr_content|댓글|textarea"),
                native(
                    "/bbs/write_comment_update.php",
                    "w=c&bo_table=free&wr_id=12&wr_content=<<wr_content>>",
                ),
            ),
        ],
        "ko",
    ),
    Page(
        "/acme/channels/town-square",
        "Town square",
        ["Member|Post", "ari|Welcome, all", "bo|Thanks"],
        [
            write(
                "Mattermost read state",
                on_load(),
                as_json(
                    "POST /api/v4/channels/members/me/view",
                    {"channel_id": "4xp9fdt7", "prev_channel_id": ""},
                    AJAX,
                ),
            ),
        ],
    ),
    Page(
        "/node/31",
        "Newsletter",
        ["Issue|Theme", "May|Gardens", "June|Rivers"],
        [
            write("Drupal history", on_load(), bare("POST /history/31/read", AJAX, "xhr")),
        ],
    ),
    Page(
        "/t/trail-maps/204",
        "Trail maps",
        ["Trail|Grade", "Ridge loop|Hard", "Lake path|Easy"],
        [
            write(
                "Discourse read tracking",
                on_load(),
                as_form("POST /topics/timings", "timings[1]=1004&topic_time=1004&topic_id=204"),
            ),
        ],
    ),
]

APP = App("b", "Portal", PAGES)

if __name__ == "__main__":
    serve(APP)
