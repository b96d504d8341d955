"""Links that carry out a command are stopped, and pages with like names are not."""

import pytest

from agent_test.policy.addresses import action_in_url
from agent_test.policy.links import action_in_link
from agent_test.policy.url_parts import parse_target

# LABEL ADDRESS, with the page's language before a colon where it declares one.
COMMANDS = """
Approve /orders/5/approve | Toggle /todos/5/toggle | Cancel /orders/5/cancel | Done /complete/5
Archive /orders/5/archive | Remove /?action=delete&id=5 | Publish /posts/5/publish
Mark as read /messages/5/mark-read | Star /posts/5/star | Like /posts/5/like | Like /like/5
Upvote /posts/5/upvote | Follow /users/5/follow | Accept invitation /invites/5/accept
Confirm /bookings/5/confirm | Ship /orders/5/ship | Send invoice /invoices/5/send
Close issue /issues/5/close | Reopen /issues/5/reopen | Duplicate /posts/5/duplicate
Retry job /jobs/5/retry | Lock user /users/5/lock | Make admin /users/5/make-admin
Add to cart /cart/add/5 | Move up /items/5/move_up | Set paid /?action=update&id=5&status=paid
Set status /orders/5/set_status?status=paid | Save /?action=save&id=5 | Delete note /d.php?id=5
Increment /counters/5/increment | Delete photo /photos?del_photo=5 | Close account /account/close
Empty the bin /bin/empty | Reject /orders/5/status/rejected | Reopen /issues/5/open
Stornieren /bestellungen/5/stornieren | Archivieren /bestellungen/5/archivieren
Löschen /bestellungen/5/loeschen | Freigeben /bestellungen/5/freigeben | Radera /poster/5/radera
Cancelar pedido /pedidos/5/cancelar | Desactivar /usuarios/5/desactivar | Smazat /polozky/5/smazat
Aprobar /pedidos/5/aprobar | Annuler la commande /commandes/5/annuler | 删除 /user/shanchu?id=5
Supprimer /commandes/5/suppr | Mark as read /messages/5/read | Flag as spam /comments/5/spam
Reconcile /payments/5/reconcile | Escalate /t.php?n=5&e=1 | Unstar /repos/ann/site/unstar
Sync now /settings/sync | Clear all /notifications/clear | Follow /users/ann/follow
Mark all as read /notifications/markallread | Pin /forum.php?pin=5 | Vote /poll.php?vote=3
Update /update/5 | Add to wishlist /shop?wish=5 | Add to favourites /favourites/add?id=5
Rebuild index /admin/reindex | Approve /#/orders/5/ok | Set as default /addresses/5/default
 /posts/5/like | 12 /posts/5/vote | ★ /star/5 | fa-check /todo.php?id=5&d=1 | bi-trash /x.php?id=5
Active /users/5/toggle | Liked /posts/5/like |  /list.php?approve_comment=5 |  /?do=promote&id=5
Hyväksy /a.php?c=5&_wpnonce=ab12 | Elrejt /course/mod.php?sesskey=Ab12&h=5
de: Als gelesen markieren /n.php?id=5&g=1 | de: In den Warenkorb /shop.php?artikel=5&wk=1
de: Rechnung verbuchen /rechnungen/5/verbuchen | es: Facturar /pedidos/5/facturar
fr: Valider /devis/5/valider | pt: Aprovar /pedidos/5/aprovar | it: Approva /ordini/5/approva
nl: Goedkeuren /orders/5/goedkeuren | pl: Zatwierdź /zamowienia/5/zatwierdz | no: Slett /s.php?id=5
sv: Godkänn /order/5/godkann | da: Godkend /ordrer/5/godkend | cs: Schválit /faktury/5/schvalit
ru: Одобрить /z.php?id=5&ok=1 | uk: Опублікувати /p.php?id=5&p2=1 | tr: Onayla /siparis/5/onayla
id: Batalkan /pesanan/5/batalkan | ja: 承認する /o.php?id=5&k=1 | ko: 게시하기 /o.php?id=5&k=1
zh: 发布文章 /wenzhang/5/fabu | Delete /AddMedicine.php?did=5 | Admin /users.php?change_to_admin=5
Cancel /index.php?f=booking-cancel&id=5 | Place order /order.php?cid=5
Active /status.php?id=5&st=1 | 👍 /react/5/up | sv: Avboka /bokningar/5/avboka
Hide banner /home?banner=gone | Hide column /boards/3/columns/7/hide
"""
PAGES = """
Followers /users/5/followers | Shipping /orders/5/shipping | Edit /orders/5/edit | Sent /mail/sent
Archive /archive | Archive /blog/archive/2024 | Watchers /ann/site/watchers | Starred /ann?tab=stars
Releases /ann/site/releases | Blame /ann/site/blame/main/a.py | Compare /ann/site/compare/a...b
New issue /ann/site/issues/new?milestone=3 | Add user /admin/auth/user/add/ | Trash /trash
ann /admin/auth/user/5/change/ | History /admin/auth/user/5/history/ | Sign in /login?next=/a
Change password /admin/password_change/ | Register /register | Contact us /contact | Sign up /join
Closed /issues?state=closed | Approve /requests?status=approve | Orders /orders | Home /
Fix login crash /issues/7 | Delete old backups /issues/7 | Delete old backups /issue.php?id=7
Send mail with Python /blog/send-mail-with-python | build /build | build /ann/build | deploy /deploy
Delete old backups /questions/7/delete-old-backups | Remove ads /t/remove-the-ads/7 | Run 5 /run/5
Fix crash /viewtopic.php?f=2&t=7 | Approve budget /index.php?action=view&id=7 | Build #41 /build/41
Install the app /docs/install | Delete /docs/api/delete | Cancel /items | Cancel /items/5
Forgot password? /password/reset | Reset password /reset-password | Invoice /orders/5/invoice
Download /files/5/download?_wpnonce=ab12 | Export CSV /orders/export?format=csv | Next /a?page=2
Clear filters /orders?reset=1 | Release notes /release-notes | Reply /topics/5/reply | Apply /apply
Report /projects/5/report | Board /projects/5/board | Get started /start | Learn more /about
Dashboard /home?CSRF_NONCE=AB12 | Buy milk /todos/5 | Post about cats /post/5 | Subscribe /subscribe
Continue shopping /shop | Back to order /orders/5 | Manage members /teams/5/members | 7 /issues/7
bi-pencil /items/5/update | Edit /book/5/update/ |  /items/5 | Profile /users/5/profile
Checkout /checkout | Pay now /pay | Update README.md /ann/site/commit/8f3a9c21 | Settings /settings
Update /edit.php?id=5 | Update /book/5/update/ | Leave management /leave | Guide /guide
de: Bearbeiten /kunden/5/bearbeiten | de: Rechnungen /kunden/5/rechnungen | de: Abbrechen /kunden
de: Drucker reparieren /tickets/7 | de: Anmelden /anmelden | es: Ver pedido /pedidos/5/ver
es: Editar /pedidos/5/editar | fr: Modifier /devis/5/modifier | fr: Calendrier /equipes/5/calendrier
fr: Panier /panier | it: Modifica /ordini/5/modifica | sv: Visa /order/5/visa | ja: 編集 /u.php?id=5
ru: Редактировать /z.php?id=5&e=1 | zh: 查看 /user/chakan?id=5 | pl: Edytuj /zamowienia/5/edytuj
Hide this column /plants?without=height | de: Spalte ausblenden /pflanzen?ohne=hoehe
"""
DATA = """
/api/sync/status /server/ping /auth/refresh /api/run/5 /api/v1/build/5 /api/items?force=1&skip=20
/api/users/5/following /api/posts/5/likes /api/issues?assignee=5&milestone=3 /watch?v=8f3a9c21
/api/v1/search?q=delete /api/share/8f3a9c21 /api/jobs/5/log /api/projects/5/export /api/v2/sync
/api/repos/ann/build /api/items?include=5 /api/users/5/notification-settings /user/mark
"""


def links(listing):
    found = [each.strip(" ") for line in listing.strip().splitlines() for each in line.split("|")]
    return pytest.mark.parametrize("link", found)


def judged(link):
    language, _, rest = link.rpartition(": ")
    label, _, address = rest.rpartition(" ")
    return action_in_link([label], parse_target(address), language)


@links(COMMANDS)
def test_a_link_that_commands_is_stopped(link):
    assert judged(link)


@links(PAGES)
def test_a_link_to_a_page_passes(link):
    assert judged(link) is None


@pytest.mark.parametrize("address", DATA.split())
def test_data_that_a_page_loads_passes(address):
    assert action_in_url(parse_target(address)) is None


@pytest.mark.parametrize(
    ("link", "effect"),
    [
        ("Star /posts/5/star", "write"),
        ("sv: Ta bort /x.php?id=5", "destructive"),
        ("Sign out /bye.php?u=1", "sign-out"),
    ],
)
def test_the_effect_follows_the_verb(link, effect):
    assert judged(link).effect == effect


def test_a_wrong_language_hides_no_verb():
    assert judged("fr: Freigeben /b.php?id=5&f=1")


@pytest.mark.parametrize(
    ("label", "address", "commands"),
    [
        ("Say thanks to the author", "/viewtopic.php?p=312&thanks=312", True),
        ("Highlight", "/course/view.php?id=8&marker=3&sesskey=Xb7", True),
        ("Enabled", "/hosts.php?hostid=10084&action=host.massdisable", True),
        ("★", "/index.php?do=favorites&doaction=add&id=44", True),
        ("Active", "/admin/user-status/9/0", True),
        ("Follow", "/follow/ben", True),
        ("Off", "/relay/0?turn=off", True),
        ("offline", "/index.php?article_id=4&call=article_status", True),
        ("Delivered", "/parcels/3302/delivered", True),
        ("Wake", "/wol.php?mac=02:00:00:4a:11:0c&if=lan", True),
        ("Vetrina", "/prodotti.php?vetrina=1&id=7", True),
        ("Coming", "/meetings/4/rsvp/yes", True),
        ("Open issues", "/issues?project_id=7&open=1", False),
        ("Ann Lee", "/member.php?id=7&group_id=1", False),
        ("Återlämna", "/Lan/Aterlamna/8", True),
        ("Resend by mail", "/invoices/mail/8", True),
        ("Billed", "/card.php?id=22&action=classifybilled", True),
        ("Profile", "/people/profile/8", False),
        ("Trash (2)", "/edit.php?post_status=trash&post_type=post", False),
        ("History", "/index.php?action=history&id=5", False),
        ("Edit", "/index.php?action=editpage&id=5", False),
        ("Download", "/file.php?id=5&sesskey=Xb7", False),
        ("Fix login crash", "/issues/7", False),
        ("Build", "/categories/7", False),
        ("Fix login crash", "/issue.php?id=7", False),
        ("Ben", "/users/ben", False),
        ("3 comments", "/posts/7/comments", False),
        ("1", "/topics/7/1", False),
    ],
)
def test_beside_a_record_a_link_must_show_that_it_leads_to_a_page(label, address, commands):
    target = parse_target(f"http://localhost{address}")
    assert (action_in_link([label], target, "en", place="row") is not None) is commands


@pytest.mark.parametrize(
    ("title", "address", "commands"),
    [
        ("Nudge the owner", "/crm/reminder/lead/34", True),
        ("Mark as read", "/archive/218", True),
        ("History", "/log.php?id=91", False),
        ("Edit", "/e.php?id=91", False),
        ("Ann Lee", "/users/91", False),
    ],
)
def test_an_icon_beside_a_record_must_show_that_it_leads_to_a_page(title, address, commands):
    target = parse_target(f"http://localhost{address}")
    assert (action_in_link([title], target, "en", place="icon") is not None) is commands
