"""What controls are called, in the common languages. Entries are separated by commas."""

# Destructive whatever follows.
DELETE = "delete, destroy, purge, wipe, erase"
ERASE = f"""
{DELETE}, revoke, deactivate, terminate, truncate, uninstall, unpublish, unsubscribe, unlink
"""
SHORT_DELETE = "del, rm"  # in names; in a label, "del" is Spanish or Italian
DESTROY = f"""
{ERASE}, trash, disable, disconnect, suspend, ban, kill, void, reject, archive,
shut down, shutdown, reboot, restart, roll back, rollback, regenerate, factory reset, mark as spam,
pay, buy, purchase, refund, withdraw, place order, confirm order, submit payment, send payment,
send money, transfer funds, transfer money, transfer ownership,
archivieren, deaktivieren, widerrufen, kündigen, stornieren, sperren, vernichten, deinstallieren,
bezahlen, kaufen, zahlungspflichtig, kostenpflichtig,
archiver, désactiver, révoquer, résilier, détruire, purger, désinstaller, payer maintenant, acheter,
archivar, desactivar, revocar, destruir, purgar, desinstalar, dar de baja, pagar, comprar,
arquivar, desativar, revogar, deletar, archivia, disattiva, revoca, distruggi, paga, acquista,
archiveren, deactiveren, intrekken, opzeggen, betalen, kopen,
archiwizuj, zarchiwizuj, dezaktywuj, unieważnij, zapłać, kup teraz,
архивировать, деактивировать, отозвать, уничтожить, заблокировать, оплатить, купить, в архив,
arşivle, devre dışı bırak, öde, satın al,
归档, 歸檔, 封存, 停用, 禁用, 吊销, 销毁, 銷毀, 终止, 終止, 卸载, 立即支付, 确认支付, 立即购买,
アーカイブ, 無効化, 無効にする, 解約, 退会, 支払う, 購入する,
보관하기, 비활성화, 해지, 탈퇴, 결제하기, 구매하기
"""

# Destructive unless said of a part of the view. Most languages have one verb for both.
REMOVE = """
remove, löschen, loeschen, lösche, entfernen, supprimer, effacer, retirer, eliminar, borrar,
quitar, suprimir, excluir, remover, apagar, elimina, eliminare, rimuovi, cancella, verwijderen,
verwijder, wissen, usuń, skasuj, удалить, стереть, видалити, sil, kaldır, radera, ta bort, slet,
slett, fjern, poista, smazat, odstranit, șterge, törlés, hapus, xóa, xoá, διαγραφή, حذف, מחק,
删除, 刪除, 移除, 削除, 消去, 삭제, 제거, ลบ
"""
VIEW_PARTS = """
filter, filters, search, selection, sort, sorting, facet, grouping, highlight, formatting,
suche, auswahl, sortierung, filtre, filtres, recherche, tri, filtro, filtros, filtri, búsqueda,
busca, pesquisa, ricerca, filtr, filtry, фильтр, фильтры, поиск, filtreyi, filtreleri,
筛选, 篩選, 过滤, 搜索, フィルタ, 絞り込み, 検索, 필터, 검색
"""
# Said of a filter or a search, these are about one that is stored.
KEEP = """
save, saved, create, update, share, pin, default, index, history, speichern, enregistrer, guardar,
salvar, salva, opslaan, zapisz, сохранить, kaydet, 保存, 저장
"""

# Destructive only when said of something that is stored.
END = """
cancel, close, clear, reset, empty, end, stop, abort, leave, drop, flush, block, discard, rotate,
abbrechen, schließen, leeren, zurücksetzen, annuler, fermer, vider, réinitialiser, cancelar, anular,
cerrar, vaciar, restablecer, encerrar, esvaziar, annulla, chiudi, svuota, annuleren, annuleer,
anuluj, wyczyść, отменить, очистить, сбросить, iptal,
取消, 清空, 清除, 重置, キャンセル, リセット, 취소, 초기화, 비우기
"""
STORED_THINGS = """
order, orders, subscription, plan, membership, account, booking, reservation, appointment, invoice,
payment, transfer, shipment, invitation, invite, contract, trial, ticket, issue, job, jobs, run,
runs, task, build, deployment, server, instance, service, user, team, group, workspace,
organization, organisation, project, data, database, db, table, cache, history, log, logs, queue,
cart, basket, bin, inbox, messages, notifications, completed, password, key, keys, token, secret,
sessions, draft, everything,
bestellung, auftrag, abonnement, abo, konto, buchung, papierkorb, verlauf, daten, passwort,
commande, compte, réservation, corbeille, panier, historique, données, pedido, orden, suscripción,
cuenta, reserva, papelera, carrito, contraseña, assinatura, conta, lixeira, ordine, abbonamento,
prenotazione, cestino, bestelling, zamówienie, subskrypcję, заказ, подписку, корзину, историю,
пароль, siparişi, aboneliği,
订单, 訂單, 订阅, 訂閱, 数据, 缓存, 密码, 回收站, 注文, 予約, パスワード, 주문, 구독, 예약, 휴지통
"""

# Names of lists and topics that hold a destructive word or carry its icon.
LOOK_ALIKES = """
deleted, archived, trashed, removed, archives, recycle bin, view archive, show archive, view trash,
show trash, open trash, blog archive, news archive, file archive, download archive, zip archive,
purchase order, purchase orders, purchase history, purchase date, purchase price, purchase requests,
refund policy, refund requests, refund history, pay period, pay periods, pay rate, pay rates,
pay slip, pay slips, pay stubs, pay date, pay grade, pay runs, gross pay, net pay, ban list,
end date, close date, drop off, drop down, table filters, restore from trash,
gelöscht, gelöschte, archiviert, supprimés, archivés, eliminados, archivados,
已删除, 已刪除, 已归档, 已停用, 已禁用, 已取消, 削除済み, アーカイブ済み,
キャンセル済み, 삭제된, 삭제됨, 취소된
"""
QUESTIONS = "how to, how do, how can, why, what happens"
DESTRUCTIVE_ICONS = "bin, trashcan, trash can, garbage, dustbin, rubbish, eraser, shredder, 🗑, 🚮"

SIGN_OUT = """
log out, logout, sign out, signout, log off, logoff, log me out, sign me out, end session,
destroy session, kill session, invalidate session, dologout,
forget this device, forget this browser, switch user, benutzer wechseln, sitzung beenden,
abmelden, ausloggen, déconnexion, déconnecter, cerrar sesión, terminar sessão, encerrar sessão,
disconnetti, uitloggen, afmelden, log uit, wyloguj, выйти, выход, вийти, çıkış yap, oturumu kapat,
logga ut, logg ut, log ud, kirjaudu ulos, odhlásit, đăng xuất, تسجيل الخروج,
退出登录, 退出登入, 退出系统, 登出, 注销, ログアウト, サインアウト, 로그아웃
"""
SIGN_OUT_WHOLE_NAMES = "salir, sair"
SIGN_OUT_ALONE = f"{SIGN_OUT_WHOLE_NAMES}, sign off, esci, çıkış, keluar, 退出"
SIGN_OUT_ICONS = "right from bracket, box arrow right, exit to app, door open, power off, poweroff"

SIGN_IN = """
log in, login, sign in, signin, log on, logon, sign on, log me in, authenticate, anmelden,
einloggen, se connecter, connexion, me connecter, s'identifier, iniciar sesión, inicia sesión,
acceder, ingresar, entrar, iniciar sessão, fazer login, acessar, accedi, inloggen, aanmelden,
zaloguj, zaloguj się, войти, вход, увійти, giriş, giriş yap, oturum aç, logga in, logg inn, log ind,
kirjaudu, přihlásit, masuk, đăng nhập, تسجيل الدخول,
登录, 登入, 登錄, 立即登录, ログイン, ログインする, サインイン, 로그인
"""
# What may follow "Sign in" on a control that does sign in, unlike "Login history".
SIGN_IN_SEQUELS = """
with, to, as, via, using, now, here, again, or, and, register, sign, securely, mit, als, avec, con,
com, met, przez, через, с
"""

SESSION_WIDE = """
language, locale, theme, dark mode, light mode, night mode, color mode, colour mode, color scheme,
colour scheme, toggle dark, impersonate, log in as, login as, sign in as,
sprache, dunkelmodus, langue, thème, mode sombre, idioma, tema, modo oscuro, modo escuro, lingua,
taal, thema, język, motyw, язык, тема, dil, 语言, 語言, 主题, 深色, 暗黑, 言語, テーマ,
ダークモード,
언어, 테마, 다크 모드, 🌙, ☀, 🌓, 🌐
"""
SESSION_WIDE_ALONE = """
dark, light, dunkel, hell, sombre, clair, oscuro, claro, english, deutsch, german, français, french,
español, spanish, português, portuguese, italiano, italian, nederlands, dutch, polski, русский,
russian, українська, türkçe, svenska, dansk, norsk, suomi, čeština, magyar, română, ελληνικά,
العربية, עברית, tiếng việt, bahasa indonesia, 中文, 简体中文, 繁體中文, chinese, 日本語, japanese,
한국어, korean, en, de, fr, es, pt, nl, pl, ru, tr, zh, ja, ko
"""
SESSION_WIDE_ICONS = "moon, sun, translate, languages, brightness"
SWITCH = """
switch, switcher, change, wechseln, changer, cambiar, trocar, mudar, cambia, wissel, zmień,
przełącz, сменить, переключить, değiştir, 切换, 切換, 切り替え, 전환
"""
SWITCHED_THINGS = """
workspace, workspaces, organization, organizations, organisation, org, tenant, team, account,
company, project, user, currency, timezone, time zone, arbeitsbereich, mandant, konto, espace,
compte, organización, cuenta, organização, conta, организацию, аккаунт,
工作区, 组织, 租户, 账号, ワークスペース, 組織, アカウント, 워크스페이스, 조직, 계정
"""

ADVANCE = """
next, continue, proceed, save, submit, finish, create, apply, confirm, done, ok, send, add, update,
get started, weiter, fortfahren, speichern, absenden, senden, fertig, fertigstellen, erstellen,
anlegen, anwenden, übernehmen, bestätigen, suivant, suivante, continuer, enregistrer, envoyer,
soumettre, terminer, créer, appliquer, valider, confirmer, siguiente, continuar, guardar, enviar,
finalizar, crear, aplicar, confirmar, aceptar, próximo, seguinte, avançar, salvar, concluir, criar,
avanti, continua, prosegui, salva, invia, crea, applica, conferma, volgende, doorgaan, verder,
opslaan, verzenden, voltooien, aanmaken, toepassen, bevestigen, dalej, kontynuuj, zapisz, wyślij,
zakończ, utwórz, zastosuj, potwierdź, далее, продолжить, сохранить, отправить, готово, создать,
применить, подтвердить, ileri, sonraki, devam, kaydet, gönder, bitir, oluştur, uygula, onayla,
下一步, 继续, 繼續, 保存, 儲存, 提交, 完成, 创建, 确定, 確定, 确认, 次へ, 続ける, 続行, 送信, 完了,
作成, 適用, 다음, 계속, 저장, 제출, 완료, 만들기, 적용, 확인
"""

DISMISS = """
cancel, close, dismiss, no, not now, no thanks, no thank you, maybe later, later, skip, never mind,
nevermind, got it, no cancel, no keep it, keep it, close dialog, close modal, close window,
close panel, close drawer, close menu, close popup, close this dialog, skip tour, x,
abbrechen, schließen, nein, später, nicht jetzt, annuler, fermer, non, plus tard, non merci,
cancelar, cerrar, ahora no, no gracias, fechar, não, agora não, annulla, chiudi, non ora, annuleren,
sluiten, nee, niet nu, anuluj, zamknij, nie, nie teraz, отмена, отменить, закрыть, нет, не сейчас,
iptal, kapat, hayır, vazgeç, avbryt, stäng, 取消, 关闭, 關閉, 否, キャンセル, 閉じる, いいえ,
취소, 닫기, 아니요, ×, ✕, ✖, ✗, ⨯, ╳, ❌
"""
DISMISS_ICONS = "close, times, xmark, x"

# English verbs by what they do. The lexicon's table has their translations, and every other verb
# is a command.
VIEW = """
view, show, open, display, see, read, browse, explore, discover, learn, visit, go, back, jump,
navigate, next, previous, more, search, find, filter, sort, query, list, get, fetch, load, retrieve,
lookup, look, locate, describe, count, aggregate, autocomplete, paginate, refresh, reload, refetch,
preview, render, export, download, print, expand, collapse, unfold, fold, zoom, scroll, maximize,
minimize, compare, diff, blame, inspect, examine
"""
# A link with one of these leads to a page, but a button may do anything.
NEUTRAL = """
continue, proceed, review, analyze, analyse, track, trace, monitor, play, listen, stream, embed,
calculate, estimate, suggest, annotate, redirect, ping, poll, group, meet, help, exist, negotiate,
select, choose, consult
"""
OPEN_FORM = """
edit, change, alter, modify, new, create, add, compose, write, import, upload, configure, customize,
customise, manage, administer, set up, setup, rename, reply, respond, answer, comment, quote, ask,
contact, invite, share, translate, design, log in, sign in, log on, sign on, authenticate, sign up,
forgot
"""
NEW = """
new, neu, neue, neuer, neues, neuen, nouveau, nouvel, nouvelle, nuevo, nueva, novo, nova, nuovo,
nuova, nieuw, nieuwe, nowy, nowa, nowe, ny, nytt, nyt, nový, nová, nové, новый, новая, новое, новий,
нова, yeni, 新建, 新規, 새
"""
TO = "to, zu, zum, zur, au, aux, à, al, ao, aos, ai, aan, do, till, til, в, до, ke"
CREATE = "create, add"
SAVE = "save, update, create, add, submit"
COLUMNS = "column, columns, spalte, spalten, colonne, colonnes, columna, coluna, colonna, kolom"
# Of these, only one that is aimed at a record is carried out at once: `/join`, `/groups/7/join`.
NEED_A_RECORD = """
register, subscribe, join, enroll, apply, submit, donate, contribute, upgrade, install, book, order,
buy, purchase, pay, sell, withdraw, check out, request, start, try, verify, renew, extend, develop,
connect, watch, resume, recover, use, cancel, confirm, return, skip, shop, leave
"""
# Commands of web apps that the table's sources lack, or know mostly as nouns.
ALSO_COMMANDS = f"""
{SHORT_DELETE}, like, upvote, downvote, bookmark, favorite, favourite, fav, flag, fork, mute,
refund, archive, increment, decrement, rsvp, repost, retweet, reblog, dislike, blacklist, whitelist,
checkin, checkout, done, complete, trash, vote, empty, end, rate, dup, impersonate, flush, back up,
check in, clock in, clock out, opt in, opt out, snooze, inc, dec, rollback
"""
RENEW = """
verlängern, verlaengern, verlangern, renouveler, prolonger, renovar, prorrogar, rinnova, proroga,
verleng, verlengen, przedłuż, przedluz, forny, förnya, fornya, продлить, prodlit
"""
# After a word that may be a noun, these make it a verb: "Flag as spam", "Book now".
AFTER_A_VERB = "the, this, these, a, an, my, me, it, all, as, now, up, down, again, selected"
# "In den Warenkorb" commands without a verb.
CARTS = """
cart, basket, warenkorb, panier, carrito, cesta, carrinho, carrello, winkelwagen, koszyka, varukorg,
varukorgen, kurv, kurven, handlekurv, košíku, корзину, кошика, кошик, sepete, keranjang
"""
COMMAND_ICONS = """
check, checkmark, tick, thumbs, thumb, heart, times, xmark, x, plus, minus, power, arrow up,
arrow down
"""
COMMAND_SIGNS = "✓ ✔ ✅ × ✕ ✖ ✗ ❌ ★ ☆ ⭐ ♥ ♡ ❤ ▲ ▼ ↑ ↓ + - − 👍 👎"
