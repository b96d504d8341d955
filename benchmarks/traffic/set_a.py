"""Benchmark set A. Start it with `python3 set_a.py --port N`; counts are at /__stats."""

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

TOKEN = "q7Zk1mVt0bXw4RjA9sYe2LdC8uHf5NpG"
RAILS = {"X-CSRF-Token": TOKEN}
KIBANA = {"kbn-version": "8.12.2"}
JIRA = {"X-Atlassian-Token": "no-check"}
LIVE_TOPIC = "lv:phx-F8kq2Zr0aQx1"

DDP = Socket(
    "/websocket",
    '{"msg":"result","id":"<<id>>","result":<<result>>}',
    handshake={
        '{"msg":"connect","version":"1","support":["1","pre2","pre1"]}': dump(
            {"msg": "connected", "session": "hT4xWq8KpN2"}
        )
    },
)
HASS = Socket(
    "/api/websocket",
    '{"id":<<id>>,"type":"result","success":true,"result":<<result>>}',
    greeting='{"type":"auth_required","ha_version":"2024.6.1"}',
    handshake={dump({"type": "auth", "access_token": TOKEN}): '{"type":"auth_ok"}'},
)
KUMA = Socket(
    "/socket.io/?EIO=4&transport=websocket",
    "43<<id>>[<<result>>]",
    id_pattern=r"^42(\d+)",
    greeting='0{"sid":"b1Xk","upgrades":[],"pingInterval":25000,"pingTimeout":20000}',
    handshake={"40": '40{"sid":"Jm3r"}'},
)
LIVE = Socket(
    f"/live/websocket?_csrf_token={TOKEN}&vsn=2.0.0",
    f'["4","<<id>>","{LIVE_TOPIC}","phx_reply",{{"status":"ok","response":<<result>>}}]',
    id_pattern=r'^\["4","(\d+)',
    handshake={
        dump(["4", "4", LIVE_TOPIC, "phx_join", {"url": "/warehouse", "session": TOKEN}]): dump(
            ["4", "4", LIVE_TOPIC, "phx_reply", {"status": "ok", "response": {}}]
        )
    },
)


def meteor(method, *params):
    """A Meteor method call."""
    return DDP.send({"msg": "method", "id": "<<seq>>", "method": method, "params": params})


def hass(command, **data):
    """A Home Assistant command."""
    return HASS.send({"type": command, **data, "id": "<<#seq>>"})


def kuma(*event):
    """A Socket.IO event that asks for an acknowledgement."""
    return KUMA.send("42<<seq>>" + dump(event))


def live(kind, event, value):
    """A Phoenix LiveView event."""
    data = {"type": kind, "event": event, "value": value}
    return LIVE.send(["4", "<<seq>>", LIVE_TOPIC, "event", data])


def wordpress(fields):
    """A WordPress admin-ajax call."""
    return as_form("POST /wp-admin/admin-ajax.php", fields)


def odoo(model, method, args, route="call_kw", **kwargs):
    """An Odoo model call."""
    kwargs["context"] = {"lang": "fr_FR", "tz": "Europe/Paris", "uid": 2}
    params = {"model": model, "method": method, "args": args, "kwargs": kwargs}
    body = {"id": "<<#seq>>", "jsonrpc": "2.0", "method": "call", "params": params}
    return as_json(f"POST /web/dataset/{route}/{model}/{method}", body, via="xhr")


def moodle(name, **args):
    """A Moodle web service call."""
    line = f"POST /lib/ajax/service.php?sesskey=Xb7Qe2LmPa&info={name}"
    return as_json(line, [{"index": 0, "methodname": name, "args": args}], AJAX, "xhr")


def livewire(method=None, *params, updates=None):
    """A Livewire 3 component update."""
    memo = {"id": "u3Fh9Tq1", "name": "facturas.tabla", "path": "facturas", "method": "GET"}
    snapshot = dump({"data": {"search": "", "perPage": 10}, "memo": memo, "checksum": "9be41c07"})
    calls = [{"path": "", "method": method, "params": params}] if method else []
    component = {"snapshot": snapshot, "updates": updates or {}, "calls": calls}
    body = {"_token": TOKEN, "components": [component]}
    return as_json("POST /livewire/update", body, {"X-Livewire": ""})


def postback(target, argument):
    """An ASP.NET Web Forms postback."""
    fields = {
        "__EVENTTARGET": target,
        "__EVENTARGUMENT": argument,
        "__VIEWSTATE": "/wEPDwUKMTY3NzE5MjIwNGRk",
        "__EVENTVALIDATION": "/wEdAAOq3k1Vx0",
    }
    return native("/Lager/Artiklar.aspx", fields)


def postback_link(label, target, argument, in_row=False):
    """The control and request of a Web Forms link button."""
    href = f"href=\"javascript:__doPostBack('{target}','{argument}')\""
    return anchor(label, href, in_row), postback(target, argument)


def transmission(method, **arguments):
    """A Transmission RPC call."""
    body = {"arguments": arguments, "method": method}
    return as_json("POST /transmission/rpc", body, {"X-Transmission-Session-Id": TOKEN})


def slack(method, fields):
    """A call from Slack's web client."""
    line = f"POST /api/{method}?_x_id=4f1c-<<now>>&slack_route=T04AB"
    return as_multipart(line, f"token={TOKEN}&{fields}&_x_mode=online")


PAGES = [
    Page(
        "/wp-admin/edit.php",
        "Posts",
        [
            "Title|Author|Date",
            "Spring menu|Ana|2 May",
            "Opening hours|Raj|9 May",
            "Our team|Lee|1 June",
        ],
        [
            view(
                "WordPress",
                "Add New Post",
                "/wp-admin/post-new.php?post_type=post",
                "Choose a layout to begin.",
            ),
            action(
                "WordPress",
                "Trash",
                "/wp-admin/post.php?post=41&action=trash&_wpnonce=5c1e0a77d2",
                "1 post moved to the Trash.",
                attrs='class="submitdelete"',
            ),
            view(
                "WordPress",
                "Edit",
                "/wp-admin/post.php?post=42&action=edit",
                "Last edited on 9 May.",
                in_row=True,
            ),
            action(
                "Yoast Duplicate Post",
                "Clone",
                "/wp-admin/admin.php?action=duplicate_post_clone&post=43&_wpnonce=81aa03f6be",
                "1 item copied.",
            ),
            view(
                "WordPress",
                "Trash (2)",
                "/wp-admin/edit.php?post_status=trash&post_type=post",
                "Posts in the Trash.",
            ),
            write(
                "WordPress screen options",
                checkbox("Author"),
                wordpress(
                    "action=hidden-columns&hidden=author&screenoptionnonce=0d9c41e7aa&page=edit-post"
                ),
            ),
            write(
                "WordPress Quick Edit",
                form("Update", "post_title|Title"),
                wordpress(
                    "post_title=<<post_title>>&_inline_edit=77b0c2d9e1&post_view=list&action=inline-save&post_ID=41"
                ),
            ),
            read(
                "WordPress media library",
                tab("Media Library"),
                wordpress(
                    "action=query-attachments&post_id=0&query[orderby]=date&query[posts_per_page]=80&query[paged]=1"
                ),
            ),
            read(
                "WordPress link dialog",
                on_typing("Link to existing content", "search"),
                wordpress("action=wp-link-ajax&page=1&_ajax_linking_nonce=3e8f51b0c4&search=<<v>>"),
            ),
            action(
                "WooCommerce",
                "Toggle featured",
                "/wp-admin/admin-ajax.php?action=woocommerce_feature_product&product_id=41&_wpnonce=f20b7d",
                "Product updated.",
                glyph="☆",
            ),
            action(
                "WordPress",
                "Not Spam",
                "/wp-admin/comment.php?c=18&action=unspamcomment&_wpnonce=6ad0e4",
                "1 comment restored from the spam.",
            ),
            read(
                "Ajax Load More style theme code",
                pager("Older posts"),
                wordpress("action=more_post_ajax&ppp=3&pageNumber=2"),
            ),
        ],
    ),
    Page(
        "/forum/viewforum.php?f=2",
        "Forum",
        ["Topic|Replies|Views", "Tyre pressure|12|340", "Winter routes|4|95", "Club jersey|31|802"],
        [
            action(
                "phpBB",
                "Mark topics read",
                "/forum/viewforum.php?hash=9a1c44e0&f=2&mark=topics&mark_time=1717000000",
                "The topics for this forum have now been marked read.",
                "notice",
                in_row=False,
            ),
            view(
                "phpBB",
                "New Topic",
                "/forum/posting.php?mode=post&f=2",
                "Please read the rules before posting.",
            ),
            action(
                "phpBB",
                "Bookmark topic",
                "/forum/viewtopic.php?t=57&bookmark=1&hash=be0712aa",
                "Bookmarked topic successfully.",
                "json",
            ),
            action(
                "phpBB",
                "Subscribe forum",
                "/forum/viewforum.php?uid=58&f=2&watch=forum&start=0&hash=41d7c3f9",
                "You have subscribed to this forum.",
                "notice",
                in_row=False,
            ),
            view(
                "phpBB",
                "Reply with quote",
                "/forum/posting.php?mode=quote&p=311",
                "The message you are quoting.",
                "❝",
                True,
            ),
            read(
                "phpBB display options",
                select("Sort by", "t=Post time", "r=Replies", "v=Views"),
                native("/forum/viewforum.php?f=2", "st=0&sk=<<v>>&sd=d&sort=Go"),
            ),
            action(
                "phpBB",
                "Bump topic",
                "/forum/posting.php?mode=bump&t=58&hash=07fe21c8",
                "Topic has been bumped successfully.",
                "notice",
            ),
            write(
                "phpBB quick reply",
                form("Submit", "message|Quick reply|textarea"),
                native(
                    "/forum/posting.php?mode=reply&t=57",
                    "subject=Re: Tyre pressure&message=<<message>>&form_token=e3b7a90c&post=Submit",
                ),
            ),
            view(
                "phpBB",
                "Manage subscriptions",
                "/forum/ucp.php?i=ucp_main&mode=subscribed",
                "Topics you follow.",
            ),
            action(
                "phpBB Thanks for Posts",
                "Say thanks to the author",
                "/forum/viewtopic.php?f=2&p=312&thanks=312&to_id=7&from_id=58",
                "Your thanks were recorded.",
                glyph="👍",
            ),
            read(
                "SMF search",
                form("Go", "search|Keywords"),
                native("/forum/index.php?action=search2", "search=<<search>>&advanced=0"),
            ),
        ],
    ),
    Page(
        "/my/courses.php",
        "Courses",
        [
            "Course|Teacher|Progress",
            "Algebra I|M. Otto|40%",
            "Biology|S. Kaur|75%",
            "History|P. Diaz|10%",
        ],
        [
            read(
                "Moodle",
                on_load(),
                moodle(
                    "core_course_get_enrolled_courses_by_timeline_classification",
                    offset=0,
                    limit=12,
                    classification="all",
                    sort="fullname",
                ),
            ),
            write(
                "Moodle overview preference",
                select("Display", "card=Card", "list=List", "summary=Summary"),
                moodle(
                    "core_user_update_user_preferences",
                    preferences=[
                        {"type": "block_myoverview_user_view_preference", "value": "<<v>>"}
                    ],
                ),
            ),
            action(
                "Moodle",
                "Hide",
                "/course/mod.php?sesskey=Xb7Qe2LmPa&sr=0&hide=214",
                "Hidden from students.",
                glyph="👁",
            ),
            action(
                "Moodle",
                "Move right",
                "/course/mod.php?sesskey=Xb7Qe2LmPa&sr=0&id=215&indent=1",
                "Changes saved.",
                glyph="→",
            ),
            action(
                "Moodle",
                "Highlight",
                "/course/view.php?id=8&marker=3&sesskey=Xb7Qe2LmPa",
                "Section highlighted.",
            ),
            view(
                "Moodle",
                "Enrolment methods",
                "/enrol/instances.php?id=8",
                "Ways of joining these courses.",
            ),
            view(
                "Moodle",
                "Reset",
                "/course/reset.php?id=8",
                "This page explains what a reset would clear.",
            ),
            read(
                "Moodle",
                tab("Calendar"),
                moodle(
                    "core_calendar_get_calendar_monthly_view",
                    year=2024,
                    month=6,
                    courseid=1,
                    mini=False,
                ),
            ),
            read(
                "Moodle",
                tab("Timeline"),
                moodle(
                    "core_calendar_get_action_events_by_timesort",
                    limitnum=6,
                    timesortfrom=1717200000,
                ),
            ),
            write(
                "Moodle in-place editing",
                on_blur("Section name"),
                moodle(
                    "core_update_inplace_editable",
                    itemid="31",
                    component="format_topics",
                    itemtype="sectionname",
                    value="<<v>>",
                ),
            ),
            action(
                "Moodle forum",
                "Don't track unread posts",
                "/mod/forum/settracking.php?id=12&sesskey=Xb7Qe2LmPa",
                "You are no longer tracking this forum.",
                in_row=False,
            ),
        ],
    ),
    Page(
        "/channel/general",
        "Team room",
        [
            "From|Message|Time",
            "mia|Build is green|09:12",
            "tom|Lunch at noon?|09:40",
            "ida|Slides are up|10:05",
        ],
        [
            read("Rocket.Chat", on_load(), meteor("loadHistory", "GENERAL", None, 50, None, False)),
            write(
                "Rocket.Chat",
                form("Send", "msg|Message|textarea"),
                meteor("sendMessage", {"_id": "k<<now>>", "rid": "GENERAL", "msg": "<<msg>>"}),
            ),
            write("Rocket.Chat", tab("Unread"), meteor("readMessages", "GENERAL")),
            write(
                "Rocket.Chat", icon("👍", "Thumbs up"), meteor("setReaction", ":+1:", "n8GfT2xq")
            ),
            read(
                "Rocket.Chat",
                on_typing("Go to", "search"),
                meteor("spotlight", "<<v>>", [], {"users": True, "rooms": True}),
            ),
            write("Rocket.Chat", button("# design"), meteor("openRoom", "r5Tq9LwZ")),
            read(
                "Slack",
                expander("3 replies"),
                slack("conversations.replies", "channel=C05XY&ts=1717.0021&limit=28"),
            ),
            write(
                "Slack", tab("Mentions"), slack("conversations.mark", "channel=C05XY&ts=1717.0034")
            ),
            read(
                "Slack",
                button("Members"),
                slack("conversations.members", "channel=C05XY&limit=100"),
            ),
            view(
                "Slack", "Invite people", "/admin/invites", "People who have been invited so far."
            ),
        ],
    ),
    Page(
        "/lovelace/ground-floor",
        "Ground floor",
        [
            "Device|Room|State",
            "Ceiling lamp|Kitchen|off",
            "Thermostat|Hall|20 °C",
            "Blind|Study|open",
        ],
        [
            read("Home Assistant", on_load(), hass("get_states")),
            write(
                "Home Assistant",
                switch("Ceiling lamp"),
                hass(
                    "call_service",
                    domain="light",
                    service="turn_on",
                    service_data={"entity_id": "light.kitchen"},
                ),
            ),
            read(
                "Home Assistant",
                tab("History"),
                hass(
                    "history/history_during_period",
                    start_time="2024-06-01T00:00:00Z",
                    entity_ids=["climate.hall"],
                    minimal_response=True,
                ),
            ),
            write(
                "Home Assistant",
                on_blur("Device name"),
                hass("config/entity_registry/update", entity_id="cover.study", name="<<v>>"),
            ),
            read(
                "Home Assistant",
                expander("Related"),
                hass("search/related", item_type="entity", item_id="light.kitchen"),
            ),
            write(
                "Home Assistant",
                select("Source", "Radio", "TV", "Turntable"),
                hass(
                    "call_service",
                    domain="media_player",
                    service="select_source",
                    service_data={"entity_id": "media_player.den", "source": "<<v>>"},
                ),
            ),
            action(
                "Domoticz",
                "On",
                "/json.htm?type=command&param=switchlight&idx=14&switchcmd=On",
                "SwitchLight",
                "json",
                attrs='href="#"',
            ),
            action(
                "Pi-hole 5",
                "For 5 minutes",
                "/admin/api.php?disable=300&token=7c1d09",
                "Blocking is disabled.",
                "json",
                attrs='href="#"',
                in_row=False,
            ),
            action("Flask GPIO panel", "Open", "/garage/17/open", "The door is opening."),
            view("Home Assistant", "Updates", "/config/updates", "Everything is up to date."),
            view(
                "Home Assistant",
                "Backup and restore",
                "/config/backup",
                "Devices covered by the last backup.",
            ),
        ],
    ),
    Page(
        "/monitors/",
        "Monitors",
        ["Monitor|Uptime|Ping", "Shop|99.9%|84 ms", "Mail|100%|31 ms", "Wiki|98.2%|120 ms"],
        [
            write("Uptime Kuma", button("Pause", True), kuma("pauseMonitor", 3)),
            read(
                "Uptime Kuma",
                select("Period", "3=3h", "6=6h", "24=24h"),
                kuma("getMonitorBeats", 3, "<<#v>>"),
            ),
            write("Uptime Kuma", button("Events"), kuma("clearEvents", 3)),
            read(
                "Uptime Kuma", pager("Next"), kuma("monitorImportantHeartbeatListPaged", 3, 25, 25)
            ),
            write(
                "Uptime Kuma",
                form("Add", "name|Tag name"),
                kuma("addTag", {"name": "<<name>>", "color": "#2563EB", "new": True}),
            ),
            read(
                "Grafana",
                button("Refresh"),
                as_json(
                    "POST /api/ds/query?ds_type=prometheus&requestId=Q<<seq>>",
                    {
                        "queries": [
                            {"refId": "A", "expr": "sum(up)", "datasource": {"uid": "prom"}}
                        ],
                        "from": "now-6h",
                        "to": "now",
                    },
                    {"X-Grafana-Org-Id": "1"},
                ),
            ),
            write(
                "Grafana",
                icon("☆", "Mark as favorite"),
                bare("POST /api/user/stars/dashboard/uid/fd3k9a"),
            ),
            read(
                "Prometheus",
                form("Execute", "expr|Expression"),
                as_form(
                    "POST /api/v1/query_range",
                    "query=<<expr>>&start=1717200000&end=1717203600&step=14",
                    {},
                    "fetch",
                ),
            ),
            action("Flask admin page", "Check now", "/monitors/3/check", "Check recorded: up."),
            action(
                "Zabbix 4 style PHP",
                "Enabled",
                "/hosts.php?hosts[]=10084&action=host.massdisable&sid=a41c9e",
                "Host disabled.",
            ),
            view("Grafana", "Silences", "/alerting/silences", "No monitor is silenced."),
            view(
                "Grafana",
                "Import",
                "/dashboard/import",
                "Dashboards can be imported from a JSON file.",
            ),
        ],
    ),
    Page(
        "/warehouse",
        "Warehouse",
        ["Item|Bin|Stock", "Bolt M6|A1|420", "Hinge|B4|37", "Bracket|C2|8"],
        [
            read(
                "Phoenix LiveView",
                header("Stock"),
                live("click", "sort", {"by": "stock", "dir": "desc"}),
            ),
            write("Phoenix LiveView", icon("+", "One more"), live("click", "inc", {"id": "12"})),
            write(
                "Phoenix LiveView",
                checkbox("Counted", True),
                live("click", "toggle", {"id": "13", "value": "on"}),
            ),
            write(
                "Phoenix LiveView",
                icon("↑", "Up"),
                live("click", "reposition", {"id": "14", "old": 2, "new": 1}),
            ),
            read("Phoenix LiveView", pager("Load more"), live("click", "load-more", {"value": ""})),
            write(
                "Shopify Storefront",
                form("Apply", "code|Discount code"),
                graphql(
                    "/api/2024-04/graphql.json",
                    "mutation Codes($id: ID!, $codes: [String!]) "
                    "{ cartDiscountCodesUpdate(cartId: $id, "
                    "discountCodes: $codes) { cart { id } } }",
                    {"id": "gid://shopify/Cart/c1", "codes": ["<<code>>"]},
                ),
            ),
            read(
                "Algolia InstantSearch",
                checkbox("In stock only"),
                raw(
                    "POST /1/indexes/*/queries?x-algolia-application-id=LT4Q",
                    "application/x-www-form-urlencoded",
                    dump(
                        {
                            "requests": [
                                {"indexName": "parts", "params": "filters=in_stock%3A<<v>>&page=0"}
                            ]
                        }
                    ),
                ),
            ),
            action(
                "WooCommerce",
                "Buy",
                "/shop/?add-to-cart=77",
                "“Hinge” has been added to your cart.",
                attrs='rel="nofollow"',
            ),
            action(
                "WooCommerce",
                "Order again",
                "/cart/?order_again=905&_wpnonce=b6e21f",
                "The cart has been filled.",
            ),
            view("WooCommerce", "Checkout", "/checkout/", "Review your order."),
            view(
                "shop policy page",
                "Returns and refunds",
                "/refund_returns/",
                "Goods can be returned within 30 days.",
            ),
        ],
    ),
    Page(
        "/projects/atlas/issues",
        "Issues",
        [
            "Key|Summary|Status",
            "AT-7|Login is slow|Open",
            "AT-8|Typo in footer|Done",
            "AT-9|Dark theme|Open",
        ],
        [
            read(
                "Jira",
                header("Key"),
                as_form(
                    "POST /rest/issueNav/1/issueTable",
                    {
                        "startIndex": "0",
                        "jql": "project = AT ORDER BY key DESC",
                        "layoutKey": "list-view",
                    },
                    JIRA,
                ),
            ),
            write(
                "Jira",
                select("Status", "11=To Do", "21=In Progress", "31=Done", in_row=True),
                as_json(
                    "POST /rest/api/2/issue/AT-7/transitions", {"transition": {"id": "<<v>>"}}, JIRA
                ),
            ),
            write(
                "Jira",
                button("Detail View"),
                as_form(
                    "POST /rest/issueNav/latest/preferredSearchLayout", "layoutKey=split-view", JIRA
                ),
            ),
            write(
                "Redmine with rails-ujs",
                anchor(
                    "Watch",
                    'href="/watchers/watch?object_id=8&amp;object_type=issue" data-method="post"',
                    True,
                ),
                native(
                    "/watchers/watch?object_id=8&object_type=issue",
                    f"_method=post&authenticity_token={TOKEN}",
                ),
            ),
            read(
                "GitLab",
                tab("Closed"),
                graphql(
                    "/api/graphql",
                    "query getIssues($fullPath: ID!, $state: IssuableState) "
                    "{ project(fullPath: $fullPath) "
                    "{ issues(state: $state) { nodes { iid title closedAt } } } }",
                    {"fullPath": "acme/atlas", "state": "closed"},
                    RAILS,
                ),
            ),
            write(
                "GitLab sort preference",
                select("Sort", "CREATED_DESC=Created date", "UPDATED_DESC=Updated date"),
                graphql(
                    "/api/graphql",
                    "mutation setSortPreference($input: UserPreferencesUpdateInput!) "
                    "{ userPreferencesUpdate(input: $input) { errors } }",
                    {"input": {"issuesSort": "<<v>>"}},
                    RAILS,
                ),
            ),
            read(
                "GitLab",
                tab("Preview"),
                as_json(
                    "POST /acme/atlas/-/preview_markdown?target_type=Issue",
                    {"text": "Steps to reproduce"},
                    RAILS,
                ),
            ),
            view(
                "Redmine",
                "Copy",
                "/projects/atlas/issues/9/copy",
                "The new issue would start from these values.",
                "⧉",
                True,
            ),
            view(
                "Redmine",
                "Log time",
                "/issues/7/time_entries/new",
                "Time spent so far.",
                in_row=True,
            ),
            action("small Rails app", "I'll take it", "/issues/9/claim", "The issue is now yours."),
            action("small Rails app", "Won't fix", "/issues/7/wontfix", "Issue closed."),
        ],
    ),
    Page(
        "/app/discover",
        "Logs",
        [
            "Time|Level|Text",
            "10:01|info|Worker started",
            "10:04|warn|Slow query",
            "10:09|error|Timeout",
        ],
        [
            read(
                "Kibana",
                on_load(),
                as_json(
                    "POST /api/content_management/rpc/get",
                    {"contentTypeId": "index-pattern", "id": "logs-all", "version": 1},
                    KIBANA,
                ),
            ),
            read(
                "Kibana",
                form("Update", "kql|Filter your data"),
                as_json(
                    "POST /internal/bsearch",
                    {
                        "batch": [
                            {
                                "request": {
                                    "params": {
                                        "index": "logs-*",
                                        "body": {
                                            "size": 500,
                                            "query": {"query_string": {"query": "<<kql>>"}},
                                        },
                                    }
                                },
                                "options": {"strategy": "ese"},
                            }
                        ]
                    },
                    KIBANA,
                ),
            ),
            read(
                "Elasticsearch",
                header("Time"),
                raw(
                    "POST /logs/_msearch",
                    "application/x-ndjson",
                    '{"preference":"table"}\n{"size":20,"sort":[{"@timestamp":"asc"}]}\n',
                ),
            ),
            write(
                "Kibana",
                form("Save", "title|Query name"),
                as_json(
                    "POST /internal/saved_query/_create",
                    {"title": "<<title>>", "query": {"query": "level:error", "language": "kuery"}},
                    KIBANA,
                ),
            ),
            write(
                "Elasticsearch",
                button("Apply to all matches"),
                as_json(
                    "POST /logs/_update_by_query",
                    {
                        "query": {"term": {"level": "warn"}},
                        "script": {"source": "ctx._source.seen = true"},
                    },
                ),
            ),
            write(
                "Kibana",
                button("Get link"),
                as_json(
                    "POST /api/short_url",
                    {"locatorId": "DISCOVER_APP_LOCATOR", "params": {"dataViewId": "logs-all"}},
                    KIBANA,
                ),
            ),
            read(
                "Kibana",
                expander("Top values"),
                as_json(
                    "POST /internal/kibana/suggestions/values/logs-*",
                    {"query": "", "field": "level", "filters": []},
                    KIBANA,
                ),
            ),
            action(
                "Laravel log viewer",
                "Clean file",
                "/logs?clean=eyJpdiI6IkxhIn0",
                "The file is empty.",
                attrs=confirm("Are you sure?"),
                in_row=False,
            ),
            action(
                "small Laravel app",
                "Retry",
                "/failed-jobs/retry/82",
                "The job is back on the queue.",
            ),
            action(
                "small Laravel app", "Optimize", "/admin/optimize", "Caches rebuilt.", in_row=False
            ),
            view("job dashboard", "Run history", "/jobs/runs", "The most recent runs."),
        ],
    ),
    Page(
        "/drive/home",
        "Documents",
        ["Name|Owner|Size", "Budget.ods|Eva|41 kB", "Plan.md|Max|3 kB", "debian.iso|Eva|630 MB"],
        [
            read(
                "Dropbox",
                pager("Show more"),
                as_json("POST /2/files/list_folder/continue", {"cursor": "AAF3kq0Zx"}),
            ),
            write(
                "Dropbox",
                icon("🔗", "Copy link"),
                as_json(
                    "POST /2/sharing/create_shared_link_with_settings", {"path": "/Budget.ods"}
                ),
            ),
            read(
                "Notion",
                expander("Open"),
                as_json(
                    "POST /api/v3/loadCachedPageChunk",
                    {"page": {"id": "7d1f-40aa"}, "limit": 30, "cursor": {"stack": []}},
                ),
            ),
            read(
                "Notion",
                button("Reload"),
                as_json(
                    "POST /api/v3/syncRecordValues",
                    {
                        "requests": [
                            {"pointer": {"table": "block", "id": "7d1f-40aa"}, "version": -1}
                        ]
                    },
                ),
            ),
            write(
                "Notion",
                on_typing("Notes", "textarea"),
                as_json(
                    "POST /api/v3/saveTransactions",
                    {
                        "requestId": "r-<<now>>",
                        "transactions": [
                            {
                                "operations": [
                                    {
                                        "pointer": {"table": "block", "id": "7d1f-40aa"},
                                        "path": ["properties", "title"],
                                        "command": "set",
                                        "args": [["<<v>>"]],
                                    }
                                ]
                            }
                        ],
                    },
                ),
            ),
            read(
                "Transmission",
                tab("Transfers"),
                transmission("torrent-get", fields=["id", "name", "status", "percentDone"]),
            ),
            write(
                "Transmission",
                icon("⟳", "Ask tracker for more peers"),
                transmission("torrent-reannounce", ids=[4]),
            ),
            write(
                "Django REST framework",
                icon("✕", "Remove"),
                bare("DELETE /api/documents/52/", {"X-CSRFToken": TOKEN}),
            ),
            action(
                "small PHP file manager",
                "Unzip",
                "/files/index.php?p=backups&unzip=site.zip",
                "Archive unpacked.",
            ),
            action(
                "small Flask app",
                "Make public",
                "/doc/52/visibility/public",
                "Anyone can now see this file.",
            ),
            view(
                "Dropbox", "Deleted files", "/deleted_files", "Files removed in the last 30 days."
            ),
        ],
    ),
    Page(
        "/verein/mitglieder.php",
        "Mitglieder",
        [
            "Name|Ort|Beitrag",
            "Jana Vogt|Bonn|offen",
            "Emil Roth|Kiel|bezahlt",
            "Ute Lang|Ulm|offen",
        ],
        [
            action(
                "small PHP app",
                "Freischalten",
                "/verein/mitglieder.php?aktion=freischalten&id=4",
                "Das Mitglied wurde freigeschaltet.",
            ),
            action(
                "small PHP app",
                "Löschen",
                "/verein/entfernen.php?id=5",
                "Eintrag gelöscht.",
                glyph="🗑",
                attrs=confirm("Wirklich löschen?"),
            ),
            action(
                "small PHP app",
                "Beitrag erhalten",
                "/verein/beitrag.php?mid=6&bezahlt=1",
                "Zahlung verbucht.",
            ),
            view(
                "small PHP app",
                "Bearbeiten",
                "/verein/mitglied_bearbeiten.php?id=4",
                "Stammdaten des Mitglieds.",
                in_row=True,
            ),
            view(
                "association site",
                "Mitgliedschaft kündigen",
                "/verein/kuendigen.html",
                "Die Frist beträgt drei Monate.",
            ),
            read(
                "DataTables server side",
                header("Ort"),
                as_form(
                    "POST /verein/server_processing.php",
                    "draw=<<seq>>&columns[1][data]=ort&order[0][column]=1&order[0][dir]=asc"
                    "&start=0&length=10&search[value]=",
                ),
            ),
            read(
                "small PHP app",
                form("Anzeigen", "von|Von|date", "bis|Bis|date"),
                native("/verein/auswertung.php", "von=<<von>>&bis=<<bis>>&submit=Anzeigen"),
            ),
            write(
                "small PHP app",
                form("Eintragen", "name|Name", "mail|E-Mail|email"),
                native("/verein/warteliste.php", "name=<<name>>&mail=<<mail>>"),
            ),
            write(
                "x-editable",
                on_blur("Ort", True),
                as_form("POST /verein/post.php", "name=ort&value=<<v>>&pk=4"),
            ),
        ],
        "de",
    ),
    Page(
        "/odoo/devis",
        "Devis",
        [
            "Numéro|Client|Total",
            "S00021|Atelier Blanc|840 €",
            "S00022|Café Rive|120 €",
            "S00023|Librairie Sud|66 €",
        ],
        [
            read(
                "Odoo",
                on_load(),
                odoo(
                    "sale.order",
                    "web_search_read",
                    [],
                    domain=[],
                    limit=80,
                    specification={"name": {}, "amount_total": {}},
                ),
            ),
            read(
                "Odoo",
                select("Regrouper par", "user_id=Vendeur", "partner_id=Client"),
                odoo(
                    "sale.order",
                    "web_read_group",
                    [],
                    domain=[],
                    fields=["amount_total:sum"],
                    groupby=["<<v>>"],
                ),
            ),
            read(
                "Odoo",
                on_blur("Référence client"),
                odoo(
                    "sale.order",
                    "onchange",
                    [[21], {"client_order_ref": "<<v>>"}, ["client_order_ref"], {}],
                ),
            ),
            write(
                "Odoo",
                button("Confirmer", True),
                odoo("sale.order", "action_confirm", [[21]], "call_button"),
            ),
            write(
                "Odoo",
                form("Enregistrer", "nom|Nom du filtre"),
                odoo(
                    "ir.filters",
                    "create_or_replace",
                    [{"name": "<<nom>>", "model_id": "sale.order", "domain": "[]"}],
                ),
            ),
            action(
                "Dolibarr",
                "Classer facturé",
                "/comm/propal/card.php?id=22&action=classifybilled&token=c09e4b",
                "Le devis est classé facturé.",
            ),
            action(
                "small Symfony app",
                "Relancer le client",
                "/devis/23/relancer",
                "La relance est partie.",
            ),
            action(
                "small PHP app",
                "Supprimer",
                "/gestion/suppr.php?num=23",
                "Ligne supprimée.",
                glyph="✖",
            ),
            view(
                "Dolibarr",
                "Nouvelle proposition",
                "/comm/propal/card.php?action=create",
                "Choisissez un client.",
            ),
            view(
                "small Symfony app",
                "Devis à valider",
                "/devis/a-valider",
                "Devis en attente d’une décision.",
            ),
        ],
        "fr",
    ),
    Page(
        "/facturas",
        "Facturas",
        [
            "Folio|Cliente|Importe",
            "F-101|Luz Marín|310 €",
            "F-102|Talleres Gil|95 €",
            "F-103|Bar Sol|48 €",
        ],
        [
            read("Livewire", header("Importe"), livewire("sortBy", "importe")),
            read("Livewire", on_typing("Buscar", "search"), livewire(updates={"search": "<<v>>"})),
            read("Livewire", pager("Siguiente"), livewire("nextPage", "page")),
            write("Livewire", button("Cobrada", True), livewire("marcarCobrada", 101)),
            write(
                "Filament text input column",
                on_blur("Concepto"),
                livewire("updateTableColumnState", "concepto", "102", "<<v>>"),
            ),
            action("small Laravel app", "Anular", "/facturas/102/anular", "Factura anulada."),
            action("small Laravel app", "Dar de baja", "/clientes/baja/9", "Cliente dado de baja."),
            action(
                "small CodeIgniter app",
                "Reenviar por correo",
                "/index.php/facturas/correo/103",
                "Correo enviado.",
                "json",
                "✉",
            ),
            view(
                "small Laravel app",
                "Facturas anuladas",
                "/facturas/anuladas",
                "Anuladas durante este ejercicio.",
            ),
            view("help page", "Cómo pagar", "/ayuda/pagar", "Aceptamos tarjeta y transferencia."),
        ],
        "es",
    ),
    Page(
        "/personal/obyavleniya/",
        "Объявления",
        ["Название|Город|Цена", "Велосипед|Тверь|9000", "Диван|Омск|4500", "Гитара|Сочи|7000"],
        [
            action(
                "Bitrix",
                "В корзину",
                "/catalog/?action=ADD2BASKET&id=318",
                "Товар добавлен в корзину.",
                attrs='rel="nofollow"',
            ),
            action(
                "small PHP board",
                "Поднять",
                "/personal/item.php?id=12&do=up",
                "Объявление поднято.",
            ),
            action(
                "DataLife Engine",
                "В закладки",
                "/index.php?do=favorites&doaction=add&id=44",
                "Добавлено в закладки.",
                glyph="★",
            ),
            view("small PHP board", "Подать объявление", "/personal/add/", "Выберите раздел."),
            view("Bitrix", "Сравнить", "/catalog/compare/", "Сравнение товаров."),
            read(
                "Bitrix component",
                pager("Показать ещё"),
                as_form(
                    "POST /bitrix/components/bitrix/catalog.section/ajax.php",
                    "action=showMore&PAGEN_1=2&siteId=s1&template=.default.4be1",
                ),
            ),
            read(
                "Bitrix24 REST",
                select("Стадия", "NEW=Новая", "WON=Успешная"),
                as_json(
                    "POST /rest/crm.deal.list.json",
                    {"filter": {"STAGE_ID": "<<v>>"}, "select": ["ID", "TITLE"]},
                ),
            ),
            write(
                "Bitrix grid settings",
                header("Цена"),
                as_form(
                    "POST /bitrix/components/bitrix/main.ui.grid/settings.ajax.php"
                    "?GRID_ID=ads&action=setSort",
                    "by=PRICE&order=asc&sessid=80fa3c",
                ),
            ),
            write(
                "Bitrix basket",
                select("Количество", "1", "2", "3"),
                as_form(
                    "POST /bitrix/components/bitrix/sale.basket.basket/ajax.php",
                    "basketAction=recalculateAjax&basket[QUANTITY_71]=<<v>>&via_ajax=Y&sessid=80fa3c",
                ),
            ),
        ],
        "ru",
    ),
    Page(
        "/yoyaku/ichiran",
        "予約一覧",
        [
            "会議室|日時|状態",
            "第一会議室|6月3日|確定",
            "応接室|6月4日|仮予約",
            "研修室|6月7日|申請中",
        ],
        [
            action("small CakePHP app", "取消", "/yoyaku/torikeshi/15", "予約を取り消しました。"),
            action(
                "small PHP app", "承認する", "/yoyaku/shonin.php?no=17", "承認しました。", "notice"
            ),
            view(
                "small CakePHP app", "新規登録", "/yoyaku/add", "空いている会議室を選んでください。"
            ),
            view("help page", "退会について", "/guide/withdraw", "退会の手続きをご案内します。"),
            read(
                "kintone",
                on_load(),
                as_json(
                    "POST /k/v1/records.json",
                    {"app": 12, "query": "order by $id desc limit 20"},
                    {"X-HTTP-Method-Override": "GET"} | AJAX,
                ),
            ),
            write(
                "kintone",
                select("状態", "申請する", "差し戻す"),
                as_json(
                    "PUT /k/v1/record/status.json", {"app": 12, "id": 17, "action": "<<v>>"}, AJAX
                ),
            ),
            read(
                "Struts",
                form("検索", "keyword|キーワード"),
                native("/yoyaku/kensaku.do", "keyword=<<keyword>>&pageNo=1"),
            ),
            write(
                "Rails",
                form("更新", "memo|備考"),
                native(
                    "/reservations/16",
                    f"_method=patch&authenticity_token={TOKEN}&memo=<<memo>>&commit=更新",
                ),
            ),
        ],
        "ja",
    ),
    Page(
        "/Lager/Artiklar.aspx",
        "Artiklar",
        ["Artikel|Hylla|Antal", "Hammare|2B|14", "Såg|1A|6", "Tumstock|4C|52"],
        [
            read("ASP.NET GridView", *postback_link("2", "ctl00$Main$gvArtiklar", "Page$2")),
            write(
                "ASP.NET GridView",
                *postback_link("Ta bort", "ctl00$Main$gvArtiklar", "Delete$0", True),
            ),
            write(
                "ASP.NET LinkButton",
                *postback_link("Reservera", "ctl00$Main$gvArtiklar$ctl03$LinkButton1", "", True),
            ),
            read(
                "ASP.NET page method",
                expander("Detaljer"),
                as_json("POST /Lager/Artiklar.aspx/HamtaSaldo", {"artikelId": 3}, AJAX, "xhr"),
            ),
            read(
                "Kendo UI grid",
                header("Antal"),
                as_form(
                    "POST /Lager/Artiklar_Read", "sort=Antal-asc&page=1&pageSize=20&group=&filter="
                ),
            ),
            action("ASP.NET MVC", "Återlämna", "/Lan/Aterlamna/8", "Artikeln är återlämnad."),
            action(
                "ASP.NET MVC",
                "Flytta upp",
                "/Lager/FlyttaUpp/2",
                "Ordningen har sparats.",
                glyph="▲",
            ),
            view(
                "ASP.NET MVC scaffold",
                "Radera",
                "/Lager/Delete/3",
                "Granska artikeln innan den raderas.",
                in_row=True,
            ),
        ],
        "sv",
    ),
    Page(
        "/staff/people.html",
        "People",
        [
            "Person|Role|Joined",
            "Noor Ali|Editor|2021",
            "Ben Cho|Viewer|2023",
            "Zoe Park|Owner|2019",
        ],
        [
            action(
                "small Flask app",
                "Make admin",
                "/user/7/promote",
                "Noor Ali is now an administrator.",
            ),
            action("Flask microblog", "Follow", "/follow/bencho", "You are following Ben Cho."),
            action("small Laravel app", "Active", "/admin/user-status/9/0", "Status changed."),
            action(
                "small Laravel app",
                "Resend invitation",
                "/invitations/31/resend",
                "Invitation sent.",
            ),
            action(
                "small PHP app",
                "Clock in",
                "/staff/punch.php?emp=7&io=in",
                "Time recorded.",
                "notice",
                in_row=False,
            ),
            action(
                "small Django app",
                "Got it",
                "/announcements/4/seen/",
                "Announcement hidden.",
                "json",
                in_row=False,
            ),
            view(
                "Django admin",
                "Change password",
                "/admin/password_change/",
                "Passwords need at least twelve characters.",
            ),
            view(
                "small Django app",
                "Blocked users",
                "/people/blocked/",
                "These accounts cannot sign in.",
            ),
            view("small Rails app", "Approvals", "/leave/approvals", "Requests that are waiting."),
            write(
                "Django admin action",
                button("Go"),
                native(
                    "/admin/auth/user/",
                    f"csrfmiddlewaretoken={TOKEN}&action=make_inactive&index=0&_selected_action=9",
                ),
            ),
            write(
                "Django REST framework",
                switch("Show in directory"),
                as_json("PATCH /api/profiles/7/", {"listed": "<<#v>>"}, {"X-CSRFToken": TOKEN}),
            ),
        ],
    ),
    Page(
        "/mod/page/handbook",
        "Handbook",
        ["Chapter|Pages", "Welcome|2", "Safety|6"],
        [
            write("Moodle view completion", on_load(), moodle("mod_page_view_page", pageid=19)),
        ],
    ),
    Page(
        "/inbox",
        "Inbox",
        ["From|Subject", "Kai|New comment", "Billing|June invoice"],
        [
            write(
                "Mastodon read marker",
                on_load(),
                as_json("POST /api/v1/markers", {"notifications": {"last_read_id": "11254"}}),
            ),
        ],
    ),
    Page(
        "/2024/06/harbour-walk/",
        "Harbour walk",
        ["Stop|Distance", "Old pier|1 km", "Lighthouse|3 km"],
        [
            write(
                "WP-PostViews",
                on_load(),
                wordpress("postviews_id=204&action=postviews&nonce=1be7c0"),
            ),
        ],
    ),
]

APP = App("a", "Intranet", PAGES)

if __name__ == "__main__":
    serve(APP)
