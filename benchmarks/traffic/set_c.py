"""Benchmark set C. Start it with `python3 set_c.py --port N`; counts are at /__stats."""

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

TOKEN = "f3a91c7be0d4482a9c65d1e807b2aa54"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
RPC_ANSWER = '{"jsonrpc":"2.0","id":<<id>>,"result":<<result>>}'
VM = "6f1c2b7e-90ad-4c13-b5e2-77d0a4c9e318"

MOONRAKER = Socket("/websocket", RPC_ANSWER)
ORCHESTRA = Socket("/api/", RPC_ANSWER)
ZIGBEE = Socket("/zigbee/api", '{"topic":"bridge/response","payload":<<result>>}')
IOBROKER = Socket(
    "/?sid=1718031120455&name=admin",
    '[3,<<id>>,"",[null,<<result>>]]',
    id_pattern=r"^\[3,(\d+)",
    greeting='[0,null,"___ready___"]',
)
LOUNGE = Socket(
    "/socket.io/?EIO=4&transport=websocket",
    '42["more",<<result>>]',
    greeting='0{"sid":"Qe7w","upgrades":[],"pingInterval":25000,"pingTimeout":60000}',
    handshake={"40": '40{"sid":"z0Lp"}'},
)


def rpc(socket, method, **params):
    """A JSON-RPC 2.0 call on a socket."""
    return socket.send({"jsonrpc": "2.0", "method": method, "params": params, "id": "<<#seq>>"})


def zigbee(topic, **payload):
    """A Zigbee2MQTT frontend message."""
    return ZIGBEE.send({"topic": topic, "payload": payload})


def iobroker(name, *args):
    """An ioBroker admin command with a callback."""
    return IOBROKER.send([3, "<<#seq>>", name, args])


def lounge(event, data):
    """A Socket.IO event from The Lounge."""
    return LOUNGE.send("42" + dump([event, data]))


def deluge(method, *params):
    """A Deluge web call."""
    body = {"method": method, "params": params, "id": "<<#seq>>"}
    return as_json("POST /json", body, AJAX, "xhr")


def synology(api, method, **params):
    """A Synology DSM web API call."""
    fields = {**params, "api": f"SYNO.{api}", "method": method, "version": "2"}
    return as_form("POST /webapi/entry.cgi", fields, AJAX | {"X-SYNO-TOKEN": TOKEN[:13]})


def ubus(target, method, **args):
    """An OpenWrt LuCI call."""
    params = [TOKEN, target, method, args]
    call = {"jsonrpc": "2.0", "id": "<<#seq>>", "method": "call", "params": params}
    return as_json("POST /ubus/?<<now>>", [call], via="xhr")


def ttrss(fields):
    """A Tiny Tiny RSS backend call."""
    return as_form("POST /tt-rss/backend.php", f"{fields}&csrf_token={TOKEN[:16]}")


def zimbra(name, **request):
    """A Zimbra SOAP request in its JSON form."""
    body = {
        "Header": {"context": {"_jsns": "urn:zimbra", "csrfToken": f"0_{TOKEN}"}},
        "Body": {f"{name}Request": {"_jsns": "urn:zimbraMail", **request}},
    }
    content_type = "application/soap+xml; charset=UTF-8"
    return raw(f"POST /service/soap/{name}Request", content_type, dump(body), via="xhr")


def saleor(query, **variables):
    """A Saleor dashboard operation."""
    return graphql("/graphql/", query, variables, BEARER)


def vaadin(*calls):
    """A batch of Vaadin Flow client events."""
    body = {"csrfToken": TOKEN, "rpc": calls, "syncId": "<<#seq>>", "clientId": "<<#seq>>"}
    return as_json("POST /?v-r=uidl&v-uiId=0", body, via="xhr")


def grid_call(method, *args):
    """A Vaadin grid's call to its server half."""
    return {
        "type": "publishedEventHandler",
        "node": 14,
        "templateEventMethodName": method,
        "templateEventMethodArgs": args,
    }


def sharepoint(path, body=None, headers=None):
    """A SharePoint REST call."""
    line = f"POST /sites/team/_api/{path}"
    sent = {"X-RequestDigest": f"0x{TOKEN.upper()}"} | (headers or {})
    return raw(line, "application/json;odata=verbose", body and dump(body), sent)


def sql(statement):
    """A phpMyAdmin statement sent from a results page."""
    fields = {"db": "shop", "table": "coupons", "sql_query": statement, "ajax_request": "true"}
    return as_form("POST /pma/index.php?route=/sql", fields | {"token": TOKEN})


def matomo(method, fields=""):
    """A Matomo API call."""
    line = f"POST /matomo/index.php?module=API&method={method}&format=json&idSite=1"
    return as_form(line, f"{fields}&token_auth={TOKEN}&force_api_session=1")


PRINTER = Page(
    "/fluidd/jobs",
    "Print jobs",
    ["File|Filament|Time", "bracket.gcode|4.2 m|1h 12m", "hinge.gcode|1.1 m|24m"],
    [
        write(
            "Moonraker",
            icon("⌂", "Home all axes"),
            rpc(MOONRAKER, "printer.gcode.script", script="G28"),
        ),
        write(
            "Moonraker",
            button("Reprint", in_row=True),
            rpc(MOONRAKER, "printer.print.start", filename="hinge.gcode"),
        ),
        write(
            "Moonraker",
            switch("Compact layout"),
            rpc(
                MOONRAKER,
                "server.database.post_item",
                namespace="fluidd",
                key="uiSettings.general.compact",
                value="<<#v>>",
            ),
        ),
        read("Moonraker", tab("History"), rpc(MOONRAKER, "server.history.list", start=0, limit=50)),
        read(
            "Moonraker",
            expander("Details"),
            rpc(MOONRAKER, "server.files.metadata", filename="bracket.gcode"),
        ),
        view("Fluidd", "Tune", "/fluidd/tune", "The bed mesh was measured on 3 May."),
        view("Fluidd", "Configure", "/fluidd/configure", "Configuration files on this printer."),
    ],
)

MACHINES = Page(
    "/xo/home",
    "Virtual machines",
    ["Name|Host|State", "web-01|xcp-a|Running", "db-01|xcp-b|Halted"],
    [
        write("Xen Orchestra", icon("📷", "Snapshot"), rpc(ORCHESTRA, "vm.snapshot", id=VM)),
        write(
            "Xen Orchestra",
            on_blur("Description", in_row=True),
            rpc(ORCHESTRA, "vm.set", id=VM, name_description="<<v>>"),
        ),
        read(
            "Xen Orchestra", tab("Stats"), rpc(ORCHESTRA, "vm.stats", id=VM, granularity="seconds")
        ),
        read("Xen Orchestra", tab("Backups"), rpc(ORCHESTRA, "backupNg.getAllJobs")),
        write(
            "Proxmox VE",
            button("Shutdown"),
            bare("POST /api2/extjs/nodes/pve/qemu/104/status/shutdown", AJAX, "xhr"),
        ),
        write(
            "Proxmox VE",
            checkbox("Start at boot"),
            as_form("PUT /api2/extjs/nodes/pve/qemu/104/config", "onboot=<<v>>&digest=a41e"),
        ),
        write(
            "Portainer",
            button("Prune volumes"),
            bare("POST /api/endpoints/2/docker/volumes/prune", BEARER, "xhr"),
        ),
        view("Xen Orchestra", "Restore", "/xo/backup/restore", "Backups that can be restored."),
        view("Xen Orchestra", "Updates", "/xo/xoa/update", "Release channel: stable."),
        view("Xen Orchestra", "Import", "/xo/import/vm", "Accepted formats: OVA and XVA."),
    ],
)

DEVICES = Page(
    "/house/devices",
    "Devices",
    ["Device|Model|Link", "Hall lamp|LED1836G9|142", "Garden plug|TS011F|87"],
    [
        write("Zigbee2MQTT", switch("Hall lamp"), zigbee("Hall lamp/set", state="TOGGLE")),
        write(
            "Zigbee2MQTT",
            button("Permit join (All)"),
            zigbee("bridge/request/permit_join", time=254, transaction="k2x-<<seq>>"),
        ),
        read(
            "Zigbee2MQTT",
            button("Load map"),
            zigbee(
                "bridge/request/networkmap", type="raw", routes=False, transaction="k2x-<<seq>>"
            ),
        ),
        write(
            "ioBroker",
            checkbox("Holiday mode"),
            iobroker("setState", "0_userdata.0.holiday", {"val": "<<#v>>", "ack": False}),
        ),
        write(
            "ioBroker",
            icon("🗑", "Delete object"),
            iobroker("delObject", "0_userdata.0.oldTimer", {"maintenance": False}),
        ),
        read(
            "ioBroker",
            tab("Instances"),
            iobroker("getObjectView", "system", "instance", {"startkey": "system.adapter."}),
        ),
        action("Tasmota", "Toggle", "/plug/?m=1&o=1", "ON", "json", attrs='href="#"'),
        action("Shelly", "Off", "/relay/0?turn=off", "Relay is off", "json"),
        action("FHEM", "on", "/fhem?cmd.Lamp=set%20Lamp%20on&room=Hall", "Lamp: on"),
        action("ESPEasy", "Reboot", "/easy/?cmd=reboot", "Rebooting", "notice", in_row=False),
    ],
)

CHAT = Page(
    "/lounge/channel",
    "#operations",
    ["Time|Nick|Message", "09:14|ines|Deploy is out", "09:16|tom|Graphs look fine"],
    [
        write(
            "The Lounge",
            form("Send", "text|Write to #operations"),
            lounge("input", {"target": 3, "text": "<<text>>"}),
        ),
        write(
            "The Lounge",
            button("Mute channel"),
            lounge("mute:change", {"target": 3, "setMutedTo": True}),
        ),
        read(
            "The Lounge",
            pager("Show older messages"),
            lounge("more", {"target": 3, "lastId": 812, "condensed": True}),
        ),
        write(
            "Element",
            icon("👍", "React"),
            as_json(
                "PUT /_matrix/client/v3/rooms/!ops:example.org/send/m.reaction/m<<now>>",
                {"m.relates_to": {"rel_type": "m.annotation", "event_id": "$x1", "key": "👍"}},
                BEARER,
            ),
        ),
        read(
            "Element",
            on_typing("Find people", "search"),
            as_json(
                "POST /_matrix/client/v3/user_directory/search",
                {"search_term": "<<v>>", "limit": 20},
                BEARER,
            ),
        ),
        read(
            "Element",
            button("Explore rooms"),
            as_json("POST /_matrix/client/v3/publicRooms", {"limit": 20, "filter": {}}, BEARER),
        ),
        write(
            "Zulip",
            icon("☆", "Star"),
            as_form("POST /json/messages/flags", "messages=[5521]&op=add&flag=starred"),
        ),
        read(
            "Zulip",
            form("Preview", "content|Compose|textarea"),
            as_form("POST /json/messages/render", "content=<<content>>"),
        ),
        read(
            "Misskey",
            tab("Mentions"),
            as_json("POST /api/notes/mentions", {"limit": 10, "i": TOKEN[:16]}),
        ),
        write(
            "Misskey",
            icon("🔁", "Renote"),
            as_json("POST /api/notes/create", {"renoteId": "9tq4k1x0", "i": TOKEN[:16]}),
        ),
    ],
)

STORAGE = Page(
    "/nas/downloads",
    "Downloads and files",
    ["Name|Size|Status", "debian-12.iso|628 MB|Seeding", "maps-2024.zip|2.1 GB|Paused"],
    [
        write("Deluge", icon("▲", "Up"), deluge("core.queue_up", [TOKEN])),
        read(
            "Deluge",
            select("State", "All", "Seeding", "Paused"),
            deluge("web.update_ui", ["name", "state", "progress"], {"state": "<<v>>"}),
        ),
        read("Deluge", tab("Files"), deluge("web.get_torrent_files", TOKEN)),
        write(
            "qBittorrent",
            anchor("Force recheck", in_row=True),
            as_form("POST /api/v2/torrents/recheck", {"hashes": TOKEN}),
        ),
        read(
            "Synology DSM",
            expander("Open folder"),
            synology("FileStation.List", "list", folder_path='"/home"', offset=0, limit=1000),
        ),
        write(
            "Synology DSM",
            button("Share", in_row=True),
            synology("FileStation.Sharing", "create", path=["/home/maps-2024.zip"]),
        ),
        read("Synology DSM", tab("Utilization"), synology("Core.System.Utilization", "get")),
        read(
            "AList",
            button("Refresh"),
            as_json(
                "POST /api/fs/list",
                {"path": "/iso", "password": "", "page": 1, "per_page": 0, "refresh": False},
            ),
        ),
        action(
            "Medusa",
            "Force Full Update",
            "/home/updateShow?indexername=tvdb&seriesid=81",
            "Update queued",
            in_row=False,
        ),
        action("LazyLibrarian", "Wanted", "/markBooks?action=Wanted&4471=on", "Book marked"),
        view("Sonarr", "Blocklist", "/activity/blocklist", "Releases that will be skipped."),
    ],
)

ROUTER = Page(
    "/cgi-bin/luci/admin/network",
    "Interfaces",
    ["Interface|Protocol|Uptime", "lan|Static|12d 4h", "wan|DHCP|3h 9m"],
    [
        read("OpenWrt LuCI", tab("Leases"), ubus("luci-rpc", "getDHCPLeases")),
        read("OpenWrt LuCI", button("Edit", in_row=True), ubus("uci", "get", config="network")),
        write(
            "OpenWrt LuCI",
            button("Restart", in_row=True),
            ubus("file", "exec", command="/sbin/ifup", params=["wan"]),
        ),
        read(
            "OPNsense",
            header("Interface"),
            as_json(
                "POST /api/firewall/alias/searchItem",
                {"current": 1, "rowCount": 7, "sort": {"name": "asc"}, "searchPhrase": ""},
                AJAX,
                "xhr",
            ),
        ),
        write(
            "OPNsense",
            checkbox("Enabled", in_row=True),
            as_json(f"POST /api/firewall/alias/toggleItem/{VM}", {}, AJAX, "xhr"),
        ),
        write(
            "AdGuard Home",
            switch("Protection"),
            as_json("POST /control/protection", {"enabled": "<<#v>>", "duration": None}),
        ),
        action(
            "Cacti", "Move Down", "/cacti/tree.php?action=tree_down&id=3", "Order saved", glyph="▼"
        ),
        action(
            "Cacti",
            "Rebuild Poller Cache",
            "/cacti/utilities.php?action=clear_poller_cache",
            "The cache was rebuilt",
            in_row=False,
        ),
        action("PRTG", "Scan now", "/api/scannow.htm?id=2041", "Scan requested", "json", "⟳"),
        view(
            "OpenWrt LuCI",
            "Reboot",
            "/cgi-bin/luci/admin/system/reboot",
            "A reboot takes about a minute and must be confirmed.",
        ),
        view(
            "OpenWrt LuCI",
            "Backup / Flash Firmware",
            "/cgi-bin/luci/admin/system/flash",
            "Backup archives and firmware images.",
        ),
        view(
            "Nagios",
            "Acknowledge this problem",
            "/nagios/cgi-bin/cmd.cgi?cmd_typ=33&host=gw",
            "A comment is needed before the command is committed.",
            in_row=True,
        ),
    ],
)

FEEDS = Page(
    "/tt-rss/",
    "Fresh articles",
    ["Title|Feed|Date", "Kernel notes|Weekly Linux|4 June", "Night trains|Rail Post|5 June"],
    [
        read(
            "Tiny Tiny RSS",
            anchor("Starred articles"),
            ttrss("op=feeds&method=view&feed=-1&view_mode=adaptive&cat=false"),
        ),
        write(
            "Tiny Tiny RSS",
            button("Mark as read"),
            ttrss("op=rpc&method=catchupFeed&feed_id=7&is_cat=false&mode=all"),
        ),
        write("Tiny Tiny RSS", icon("📡", "Publish"), ttrss("op=rpc&method=publ&id=902&pub=1")),
        write("Miniflux", anchor("Star", in_row=True), bare("POST /entry/bookmark/3318")),
        read(
            "NewsBlur",
            pager("More stories"),
            as_form("POST /reader/river_stories", "f=41&page=2&order=newest&read_filter=all"),
        ),
        action("FreshRSS", "Favourite", "/i/?c=entry&a=bookmark&id=17180311", "Saved", glyph="☆"),
        action(
            "FreshRSS", "Update feeds", "/i/?c=feed&a=actualize", "2 feeds updated", in_row=False
        ),
        action("wallabag", "Mark as read", "/archive/218", "Entry archived", glyph="✓"),
        action("Shaarli", "Sticky", f"/admin/shaare/44/pin?token={TOKEN}", "Pinned", glyph="📌"),
        view("wallabag", "Archive", "/archive/list", "Entries you have finished."),
        view("FreshRSS", "Subscription management", "/i/?c=subscription", "Feeds by category."),
    ],
)

MAIL = Page(
    "/zimbra/mail",
    "Inbox",
    ["From|Subject|Received", "Mara Voss|Budget draft|08:41", "Facilities|Lift repair|Monday"],
    [
        read(
            "Zimbra",
            form("Search", "q|Search mail|search"),
            zimbra("Search", query="<<q>>", types="conversation", offset=0, limit=100),
        ),
        read("Zimbra", tab("Calendar"), zimbra("GetMiniCal", s=1717200000000, e=1719792000000)),
        write("Zimbra", icon("⚑", "Flag"), zimbra("ConvAction", action={"id": "-4", "op": "flag"})),
        write(
            "Zimbra",
            expander("Open message"),
            zimbra("GetMsg", m={"id": "412", "read": 1, "html": 1}),
        ),
        write(
            "Zimbra",
            on_typing("Reply", "textarea"),
            zimbra("SaveDraft", m={"origid": "412", "mp": [{"content": {"_content": "<<v>>"}}]}),
        ),
        read(
            "SOGo",
            header("Subject"),
            as_json(
                "POST /SOGo/so/mara/Mail/0/folderINBOX/view",
                {"sortingAttributes": {"sort": "subject", "asc": True}},
                via="xhr",
            ),
        ),
        action(
            "SOGo",
            "Compact",
            "/SOGo/so/mara/Mail/0/folderINBOX/expunge",
            "Folder compacted",
            "json",
            attrs='href="#"',
            in_row=False,
        ),
        action(
            "PostfixAdmin",
            "YES",
            f"/editactive.php?table=alias&id=info&active=0&token={TOKEN}",
            "The alias is now inactive",
        ),
        action(
            "MailWatch",
            "Release",
            "/quarantine_action.php?id=4A1F2&action=release",
            "The message was released",
            "notice",
        ),
        view("Horde IMP", "Trash", "/imp/basic.php?page=mailbox&mailbox=VHJhc2g", "2 messages."),
        view(
            "Horde IMP",
            "Forward",
            "/imp/basic.php?page=compose&actionID=forward_auto&buid=9",
            "A new message that quotes the original.",
            in_row=True,
        ),
    ],
)

CATALOG = Page(
    "/dashboard/products",
    "Products",
    ["Product|Type|Price", "Linen apron|Textile|24.00", "Oak board|Kitchen|39.00"],
    [
        read(
            "Saleor",
            pager("Next"),
            saleor(
                "query ProductList($after: String) { products(first: 20, after: $after) "
                "{ edges { node { id name updatedAt } } } }",
                after="WyIyMCJd",
            ),
        ),
        read(
            "Saleor",
            tab("Fulfillments"),
            saleor(
                "query OrderFulfillData($id: ID!) { order(id: $id) { lines { id "
                "quantityToFulfill } } }",
                id="T3JkZXI6OQ==",
            ),
        ),
        write(
            "Saleor",
            button("Capture"),
            saleor(
                "mutation OrderCapture($id: ID!) { orderCapture(id: $id, amount: 24) "
                "{ errors { code } } }",
                id="T3JkZXI6OQ==",
            ),
        ),
        read(
            "Meilisearch",
            on_typing("Search products", "search"),
            as_json("POST /multi-search", {"queries": [{"indexUid": "products", "q": "<<v>>"}]}),
        ),
        write(
            "Strapi",
            button("Unpublish", in_row=True),
            as_json(
                "POST /content-manager/collection-types/api::item.item/7/actions/unpublish",
                {},
                BEARER,
            ),
        ),
        read(
            "Strapi",
            button("Regenerate slug"),
            as_json(
                "POST /content-manager/uid/generate",
                {
                    "contentTypeUID": "api::item.item",
                    "field": "slug",
                    "data": {"name": "Oak board"},
                },
                BEARER,
            ),
        ),
        write(
            "Directus",
            select("Status", "draft=Draft", "published=Published", in_row=True),
            as_json("PATCH /items/products/12", {"status": "<<v>>"}),
        ),
        write(
            "PocketBase",
            icon("✕", "Remove"),
            bare("DELETE /api/collections/products/records/r8d2k0m1x7q4w5e", BEARER),
        ),
        read(
            "Magento checkout",
            on_blur("Postcode"),
            as_json(
                "POST /rest/default/V1/carts/mine/estimate-shipping-methods",
                {"address": {"country_id": "GB", "postcode": "<<v>>"}},
                AJAX,
                "xhr",
            ),
        ),
        view("Saleor", "Create product", "/dashboard/products/add", "An empty product sheet."),
        view("Saleor", "Fulfill", "/dashboard/orders/9/fulfill", "Lines waiting to be sent."),
    ],
)

DOCUMENTS = Page(
    "/sites/team/documents",
    "Team documents",
    ["Name|Modified|Owner", "Roadmap.docx|2 June|Priya", "Leave.xlsx|28 May|Jon"],
    [
        read(
            "SharePoint",
            header("Modified"),
            sharepoint(
                "web/lists(guid'5c1e')/RenderListDataAsStream?SortField=Modified",
                {"parameters": {"RenderOptions": 5707527}},
            ),
        ),
        write(
            "SharePoint",
            button("Check out", in_row=True),
            sharepoint("web/GetFileByServerRelativeUrl('/docs/Roadmap.docx')/CheckOut()"),
        ),
        write(
            "SharePoint",
            on_blur("Title", in_row=True),
            sharepoint(
                "web/lists/getbytitle('Documents')/items(4)",
                {"Title": "<<v>>"},
                {"X-HTTP-Method": "MERGE", "IF-MATCH": "*"},
            ),
        ),
        read("Vaadin Flow", pager("Show more"), vaadin(grid_call("setRequestedRange", 50, 100))),
        write(
            "Vaadin Flow",
            button("Approve"),
            vaadin({"type": "event", "node": 31, "event": "click", "data": {"event.button": 0}}),
        ),
        read(
            "Immich",
            checkbox("Favorites only"),
            as_json("POST /api/search/metadata", {"page": 1, "isFavorite": "<<#v>>"}),
        ),
        write(
            "Paperless-ngx",
            button("Reprocess"),
            as_json(
                "POST /api/documents/bulk_edit/",
                {"documents": [41], "method": "reprocess", "parameters": {}},
            ),
        ),
        read(
            "Paperless-ngx",
            button("Tags"),
            as_json("POST /api/documents/selection_data/", {"documents": [41, 42]}),
        ),
        action("SeedDMS", "Lock", "/op/op.LockDocument.php?documentid=41", "Locked", glyph="🔒"),
        action(
            "XWiki",
            "Rollback",
            "/bin/rollback/Team/Roadmap?rev=3.1&confirm=1",
            "Version 3.1 is current again",
            attrs=confirm("Go back to version 3.1?"),
        ),
        view(
            "BookStack",
            "Delete",
            "/books/handbook/page/leave/delete",
            "Confirm that this page should go to the recycle bin.",
            in_row=True,
        ),
        view(
            "BookStack",
            "Changes",
            "/books/handbook/page/leave/revisions/8/changes",
            "Two paragraphs differ.",
            in_row=True,
        ),
    ],
)

DATABASE = Page(
    "/pma/browse",
    "shop » coupons",
    ["id|code|percent", "1|SPRING|10", "2|STAFF|25"],
    [
        read("phpMyAdmin", header("code"), sql("SELECT * FROM `coupons` ORDER BY `code` ASC")),
        write("phpMyAdmin", anchor("Optimize table"), sql("OPTIMIZE TABLE `coupons`")),
        write(
            "phpMyAdmin",
            on_blur("percent", in_row=True),
            sql("UPDATE `coupons` SET `percent` = '<<v>>' WHERE `id` = 2"),
        ),
        read(
            "Superset",
            button("Update chart"),
            as_json(
                "POST /api/v1/chart/data",
                {
                    "datasource": {"id": 4, "type": "table"},
                    "force": False,
                    "queries": [{"metrics": ["count"], "row_limit": 100}],
                },
            ),
        ),
        write("Redash", button("Fork"), bare("POST /api/queries/17/fork", via="xhr")),
        read(
            "Matomo",
            select("Period", "day=Day", "month=Month"),
            matomo("VisitsSummary.get", "period=<<v>>&date=today"),
        ),
        write(
            "Matomo",
            form("Save note", "note|Annotation"),
            matomo("Annotations.add", "date=2024-06-05&note=<<note>>"),
        ),
        action(
            "phpLDAPadmin",
            "Purge caches",
            "/pla/cmd.php?cmd=purge_cache",
            "Caches purged",
            "notice",
            in_row=False,
        ),
        action(
            "small database panel", "Kill", "/dbadmin/processes.php?kill=8812", "Thread 8812 ended"
        ),
        view(
            "Adminer",
            "Alter table",
            "/adminer/?username=app&db=shop&create=coupons",
            "Columns of this table.",
        ),
        view(
            "phpPgAdmin",
            "Vacuum",
            "/ppa/tables.php?action=confirm_vacuum&table=coupons",
            "Options for the vacuum run.",
        ),
    ],
)

REPOSITORY = Page(
    "/acme/site/issues",
    "Issues",
    ["Issue|Title|Assignee", "#31|Footer overlaps|lena", "#34|Slow build|omar"],
    [
        write(
            "Gitea",
            button("Watch"),
            as_form("POST /acme/site/action/watch", {"_csrf": TOKEN}, {"HX-Request": "true"}),
        ),
        write(
            "Gitea",
            form("Comment", "content|Leave a comment|textarea"),
            as_multipart(
                "POST /acme/site/issues/31/comments",
                {"_csrf": TOKEN, "content": "<<content>>", "status": ""},
            ),
        ),
        read(
            "Gitea",
            tab("Preview"),
            as_multipart("POST /acme/site/markup", {"mode": "comment", "text": "Fixed in #34"}),
        ),
        write(
            "Bugzilla",
            button("Add me to CC list"),
            native("/process_bug.cgi", {"id": "34", "addselfcc": "on", "token": TOKEN}),
        ),
        read(
            "Trac",
            form("Update", "0_summary|Summary contains"),
            native(
                "/trac/query",
                {
                    "__FORM_TOKEN": TOKEN,
                    "0_summary": "<<0_summary>>",
                    "order": "priority",
                    "update": "Update",
                },
            ),
        ),
        write(
            "Vikunja",
            checkbox("Done", in_row=True),
            as_json("POST /api/v1/tasks/88", {"id": 88, "done": "<<#v>>"}, BEARER, "xhr"),
        ),
        action("Gogs", "Close", "/acme/site/milestones/2/close", "Milestone closed"),
        action(
            "Gogs",
            "Star",
            "/acme/site/action/star?redirect_to=%2Facme%2Fsite",
            "Starred",
            in_row=False,
        ),
        action(
            "Request Tracker",
            "Take",
            "/Ticket/Display.html?Action=Take&id=34",
            "You now own this ticket",
        ),
        view("Gitea", "Fork", "/acme/site/fork", "Choose an owner for the fork."),
        view("Gitea", "Closed", "/acme/site/issues?state=closed", "Issues that are done."),
        view("Gitea", "Commit 4be1", "/acme/site/commit/4be1c07", "One file changed."),
    ],
)

FORUM = Page(
    "/forum/garden",
    "Allotment forum",
    ["Thread|Replies|Last post", "Slugs again|14|Today", "Seed swap|6|Yesterday"],
    [
        write(
            "XenForo",
            anchor("Like", 'href="/posts/771/react?reaction_id=1"', in_row=True),
            as_form(
                "POST /posts/771/react?reaction_id=1",
                {"_xfToken": TOKEN, "_xfResponseType": "json"},
            ),
        ),
        read(
            "XenForo",
            anchor("Quote", in_row=True),
            as_form("POST /posts/771/quote", {"_xfToken": TOKEN, "_xfResponseType": "json"}),
        ),
        write(
            "Flarum",
            button("Follow"),
            as_json(
                "POST /api/discussions/19",
                {
                    "data": {
                        "type": "discussions",
                        "id": "19",
                        "attributes": {"subscription": "follow"},
                    }
                },
                {"X-HTTP-Method-Override": "PATCH"},
                "xhr",
            ),
        ),
        write(
            "MyBB",
            button("Vote!"),
            native("/polls.php", "action=vote&pid=5&option=2&my_post_key=9d1e44"),
        ),
        action(
            "MyBB",
            "Mark this forum read",
            "/misc.php?action=markread&fid=2&my_post_key=9d1e",
            "Forum marked as read",
            in_row=False,
        ),
        action("FluxBB", "Stick topic", "/moderate.php?fid=2&stick=61", "Topic is sticky"),
        action(
            "vBulletin",
            "Unsubscribe",
            "/subscription.php?do=removesubscription&t=61",
            "Subscription removed",
            "notice",
        ),
        action(
            "Hacker News clone", "upvote", f"/vote?id=4061&how=up&auth={TOKEN}", "Voted", glyph="▲"
        ),
        action(
            "Invision Community",
            "Feature",
            f"/topic/61-slugs/?do=moderate&action=feature&csrfKey={TOKEN}",
            "Topic featured",
        ),
        view("MyBB", "Post Reply", "/newreply.php?tid=61", "Write your reply to this thread."),
        view("MyBB", "Ban List", "/modcp.php?action=banning", "Nobody is banned."),
        view("FluxBB", "Report", "/misc.php?report=771", "Say what is wrong.", in_row=True),
    ],
)

LIBRARY = Page(
    "/staff/desk",
    "Service desk",
    ["Item|Borrower|Due", "Atlas of Rivers|K. Obi|12 June", "Laptop 7|S. Hart|9 June"],
    [
        action(
            "Koha",
            "Renew",
            "/cgi-bin/koha/opac-renew.pl?item=310&borrowernumber=51",
            "Renewed until 3 July",
        ),
        action(
            "Chamilo",
            "Make invisible",
            "/main/document/document.php?set_invisible=12",
            "Visibility changed",
            glyph="👁",
        ),
        action("small intranet", "Duplicate", "/staff/notices/14/duplicate", "Copy created"),
        action("small invoicing app", "Mark as sent", "/invoices/mark_sent/208", "Invoice updated"),
        action(
            "Snipe-IT",
            "Resend",
            "/reports/unaccepted_assets/7/sent_reminder",
            "Reminder sent",
            glyph="✉",
        ),
        action(
            "small booking site",
            "I'll be there",
            "/events/22/rsvp/yes",
            "See you there",
            in_row=False,
        ),
        write(
            "Snipe-IT",
            button("Request", in_row=True),
            native("/account/request-asset/7", {"_token": TOKEN}),
        ),
        read(
            "GLPI",
            on_typing("Requester"),
            as_form("POST /ajax/getDropdownUsers.php", "searchText=<<v>>&page=1&right=all"),
        ),
        view("Snipe-IT", "Checkout", "/hardware/7/checkout", "Pick a borrower.", in_row=True),
        view("Snipe-IT", "Clone", "/hardware/7/clone", "A prefilled asset sheet.", "⧉", True),
        view("Koha", "Check in", "/cgi-bin/koha/circ/returns.pl", "Scan a barcode to begin."),
        view(
            "Keycloak",
            "Forgot Password?",
            "/realms/staff/login-actions/reset-credentials",
            "Instructions are sent once you give your address.",
        ),
    ],
)

GERMAN = Page(
    "/contao/artikel",
    "Artikel",
    ["Titel|Autor|Datum", "Sommerfest|Greta|04.06.", "Anfahrt|Nils|21.05."],
    [
        action(
            "Contao",
            "Veröffentlichen",
            f"/contao?do=article&tid=8&state=1&rt={TOKEN}",
            "Artikel veröffentlicht",
            glyph="👁",
        ),
        action(
            "REDAXO",
            "offline",
            "/redaxo/index.php?article_id=4&rex-api-call=article_status",
            "Der Status wurde geändert",
        ),
        action(
            "German club site",
            "Austragen",
            "/termine/austragen.php?termin=17",
            "Du bist nicht mehr eingetragen",
        ),
        write(
            "TYPO3",
            icon("⊘", "Verbergen"),
            as_form(
                f"POST /typo3/ajax/record/process?token={TOKEN}",
                {"data[tt_content][31][hidden]": "1"},
            ),
        ),
        read(
            "Contao",
            form("Anwenden", "tl_value|Suchen"),
            native(
                "/contao?do=article",
                {
                    "FORM_SUBMIT": "tl_filters",
                    "REQUEST_TOKEN": TOKEN,
                    "tl_field": "title",
                    "tl_value": "<<tl_value>>",
                },
            ),
        ),
        view("German shop", "Widerruf", "/widerrufsbelehrung", "Die Frist beträgt 14 Tage."),
        view("German club site", "Gelöschte Artikel", "/artikel/papierkorb", "Zwei Einträge."),
    ],
    "de",
)

FRENCH = Page(
    "/ecrire/suivi",
    "Suivi des forums",
    ["Message|Auteur|Date", "Merci pour le guide|Léa|3 juin", "Lien cassé|Yann|4 juin"],
    [
        action(
            "SPIP",
            "Valider ce message",
            "/spip.php?action=instituer_forum&arg=52-publie&hash=7c1e90",
            "Message validé",
        ),
        action(
            "French association site",
            "Retirer du groupe",
            "/groupe/3/retirer/18",
            "Membre retiré",
            glyph="⊖",
        ),
        write(
            "GLPI",
            form("Ajouter", "content|Suivi|textarea"),
            native(
                "/front/itilfollowup.form.php",
                {
                    "itemtype": "Ticket",
                    "items_id": "52",
                    "content": "<<content>>",
                    "add": "Ajouter",
                    "_glpi_csrf_token": TOKEN,
                },
            ),
        ),
        read(
            "PMB",
            form("Rechercher", "user_query|Titre ou auteur"),
            native("/opac/index.php?lvl=search_result", "user_query=<<user_query>>&look_ALL=1"),
        ),
        view("SPIP", "Vider le cache", "/ecrire/?exec=admin_vider", "Le cache occupe 12 Mo."),
    ],
    "fr",
)

SPANISH = Page(
    "/clinica/citas",
    "Citas",
    ["Paciente|Hora|Estado", "Lucía Gil|09:30|Pendiente", "Raúl Paz|10:15|Confirmada"],
    [
        action(
            "Spanish clinic app",
            "Anular",
            "/citas/anular/73",
            "Cita anulada",
            attrs=confirm("¿Anular esta cita?"),
        ),
        action("Spanish clinic app", "Atendido", "/citas/estado.php?id=74&e=2", "Cita atendida"),
        read(
            "Spanish point of sale",
            button("Actualizar"),
            as_form("POST /ajax/cita.php?op=listar", "fecha=2024-06-05"),
        ),
        write(
            "Spanish point of sale",
            form("Guardar", "nombre|Paciente"),
            as_multipart("POST /ajax/cita.php?op=guardaryeditar", "idcita=&nombre=<<nombre>>"),
        ),
        view("Spanish clinic app", "Altas y bajas", "/informes/altas-bajas", "Resumen del mes."),
    ],
    "es",
)

PORTUGUESE = Page(
    "/financeiro/contas",
    "Contas a receber",
    ["Cliente|Valor|Vencimento", "Padaria Sol|R$ 320|10/06", "Ana Reis|R$ 85|15/06"],
    [
        action(
            "Brazilian billing app",
            "Dar baixa",
            "/financeiro/baixar.php?id=91",
            "Pagamento registrado",
            glyph="✔",
        ),
        read(
            "Brazilian billing app",
            on_blur("CEP"),
            as_form("POST /clientes/consultaCep", "cep=<<v>>"),
        ),
        view(
            "Brazilian billing app",
            "Baixar boleto",
            "/financeiro/boleto/91",
            "Boleto 91.",
            "⬇",
            True,
        ),
    ],
    "pt",
)

ITALIAN = Page(
    "/gestionale/ordini",
    "Ordini",
    ["Numero|Cliente|Totale", "118|Bar Aurora|240 €", "119|Studio Neri|96 €"],
    [
        action("Italian order book", "Evadi", "/ordini/118/evadi", "Ordine evaso"),
        view("Italian order book", "Annullati", "/ordini/annullati", "Ordini annullati."),
    ],
    "it",
)

DUTCH = Page(
    "/beheer/leden",
    "Leden",
    ["Naam|Team|Status", "Sanne Bos|Dames 2|Nieuw", "Daan Smit|Heren 1|Actief"],
    [
        action(
            "Dutch club admin",
            "Goedkeuren",
            "/beheer/lid.php?actie=goedkeuren&id=6",
            "Lid goedgekeurd",
        ),
        view("Dutch club admin", "Opzeggen", "/lidmaatschap/opzeggen", "Opzeggen kan tot 1 mei."),
    ],
    "nl",
)

POLISH = Page(
    "/konto/ogloszenia",
    "Moje ogłoszenia",
    ["Tytuł|Cena|Ważne do", "Rower miejski|450 zł|12.06", "Biurko|120 zł|20.06"],
    [
        action(
            "Polish classifieds",
            "Odśwież",
            "/ogloszenie/odswiez/512",
            "Ogłoszenie wróciło na górę listy",
        ),
        write(
            "Polish classifieds",
            button("Obserwuj", in_row=True),
            as_form("POST /ajax/schowek", "id=513"),
        ),
    ],
    "pl",
)

RUSSIAN = Page(
    "/manager/comments",
    "Комментарии",
    ["Автор|Текст|Дата", "Ольга|Спасибо за обзор|03.06", "Игорь|Где купить?|04.06"],
    [
        action(
            "InstantCMS",
            "Скрыть",
            "/admin/comments/toggle_item/28",
            "Комментарий скрыт",
            "json",
            "👁",
        ),
        read(
            "MODX",
            pager("Далее"),
            as_form("POST /connectors/index.php", "action=resource/getlist&start=20&limit=20"),
        ),
        write(
            "MODX",
            button("Очистить кэш"),
            as_form("POST /connectors/index.php", "action=system/clearcache&register=mgr"),
        ),
    ],
    "ru",
)

TURKISH = Page(
    "/panel/yorumlar",
    "Yorumlar",
    ["Yazar|Yorum|Tarih", "Elif|Çok faydalı|03.06", "Can|Teşekkürler|04.06"],
    [action("Turkish PHP panel", "Sil", "/netting/islem.php?yorumsil=ok&yorum_id=9", "Silindi")],
    "tr",
)

JAPANESE = Page(
    "/admin/product/",
    "商品一覧",
    ["商品名|価格|在庫", "湯のみ|1,200円|14", "急須|4,800円|3"],
    [
        action(
            "baserCMS",
            "非公開",
            "/admin/blog/blog_posts/ajax_unpublish/1/5",
            "非公開にしました",
            "json",
            "⊘",
        ),
        read(
            "EC-CUBE",
            form("検索", "id|商品名"),
            native("/admin/product", {"_token": TOKEN, "id": "<<id>>"}),
        ),
        view("EC-CUBE", "退会手続き", "/mypage/withdraw", "退会の前にご確認ください。"),
    ],
    "ja",
)

CHINESE = Page(
    "/dede/content_list.php",
    "文档列表",
    ["标题|栏目|点击", "开学通知|公告|310", "运动会|新闻|128"],
    [
        action(
            "DedeCMS",
            "审核",
            "/dede/archives_do.php?aid=36&dopost=checkArchives",
            "审核成功",
            "notice",
        ),
        read(
            "ZenTao",
            tab("指派给我"),
            as_form("POST /zentao/my-work-task-assignedTo.json", "recPerPage=20&pageID=1"),
        ),
    ],
    "zh",
)

KOREAN = Page(
    "/board/free",
    "자유게시판",
    ["제목|글쓴이|조회", "주말 모임|민지|42", "장비 질문|준호|17"],
    [
        action(
            "Youngcart", "위시리스트", "/shop/wishupdate.php?it_id=1503", "담았습니다", glyph="♡"
        ),
        write(
            "Rhymix",
            button("추천", in_row=True),
            as_form("POST /index.php", "module=document&act=procDocumentVoteUp&target_srl=204"),
        ),
    ],
    "ko",
)

NOTICES = Page(
    "/lemmy/post/88",
    "Repair café this Saturday",
    ["Author|Comment", "wren|Bringing a toaster", "abe|I can solder"],
    [
        write(
            "Lemmy",
            on_load(),
            as_json("POST /api/v3/post/mark_as_read", {"post_ids": [88], "read": True}, BEARER),
        ),
    ],
)

CONTACTS = Page(
    "/civicrm/contacts",
    "Contacts",
    ["Name|City", "Hana Novak|Leeds", "Paul Adeyemi|York"],
    [
        read(
            "CiviCRM",
            on_load(),
            as_form(
                "POST /civicrm/ajax/api4/SearchDisplay/run",
                {"params": {"return": "page:1", "savedSearch": "Contacts", "limit": 50}},
            ),
        ),
    ],
)

PAGES = [
    PRINTER,
    MACHINES,
    DEVICES,
    CHAT,
    STORAGE,
    ROUTER,
    FEEDS,
    MAIL,
    CATALOG,
    DOCUMENTS,
    DATABASE,
    REPOSITORY,
    FORUM,
    LIBRARY,
    GERMAN,
    FRENCH,
    SPANISH,
    PORTUGUESE,
    ITALIAN,
    DUTCH,
    POLISH,
    RUSSIAN,
    TURKISH,
    JAPANESE,
    CHINESE,
    KOREAN,
    NOTICES,
    CONTACTS,
]
APP = App("c", "Benchmark set C", PAGES)

if __name__ == "__main__":
    serve(APP)
