import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_test.model.text import split_words
from agent_test.policy import lexicon


def cases(yes: str, no: str) -> list[tuple[str, bool]]:
    def labels(listing: str) -> list[str]:
        return [label.strip() for label in listing.split("|")]

    return [(label, True) for label in labels(yes)] + [(label, False) for label in labels(no)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("getOrCreateBoard", "get or create board"),
        ("sign_out", "sign out"),
        ("lucide-trash-2", "lucide trash 2"),
        ("parseHTTPResponse", "parse http response"),
        ("getByIDs", "get by ids"),
        ("SİL", "sil"),
    ],
)
def test_names_split_into_words(text, expected):
    assert split_words(text) == expected.split()


@pytest.mark.parametrize(
    ("label", "expected"),
    cases(
        """Delete | DELETE SELECTED | Remove member | Archive | Revoke key | Cancel order
        | Cancel my subscription | Close account | Pay now | Empty trash | Clear history
        | Delete filter | Remove saved search | Delete archived items | Move to trash
        | fa fa-trash | lucide-trash-2 | DeleteIcon | delete_outline | 🗑 | 🗑️ | ri-delete-bin-line
        | Clear bi-trash | Löschen | Bestellung stornieren | Supprimer | DESACTIVER | Eliminar
        | Excluir | Rimuovi | Verwijderen | Usuń | Удалить | SİL | Kaldır | 删 除 | 批量删除
        | 取消订单 | 削除する | 삭제하기 | Annuler la commande
        | Delete it? Tell us why""",
        """Cancel | Close | Clear | Reset | Clear filters | Reset filters | Remove filter
        | Remove all filters | Remove status filter | Clear filters fa-trash | Deleted items
        | Deleted items fa-trash | Archived | Archived bi-archive | Payments | Dropdown
        | Drop files here | Purchase orders | Pay period | How to delete a file | End date
        | Close glyphicon-remove | Download fa-file-archive | Filter löschen | Archivé
        | Supprimer les filtres | 已删除 | 取消 | 清除筛选 | 削除済み | Удалённые | Silver
        | Save btn-disabled | Cancel editing | Stop words | Edit fa-pencil | """,
    ),
)
def test_destructive_labels(label, expected):
    assert lexicon.is_destructive(label) is expected


@pytest.mark.parametrize(
    ("label", "expected"),
    cases(
        """Log out | Logout (ann) | Sign Out | Abmelden | Se déconnecter | Cerrar sesión | Sair
        | Выйти | ÇIKIŞ YAP | 退出登录 | ログアウト | LogoutIcon | lucide-log-out | fa-sign-out-alt
        | bi-box-arrow-right""",
        """Log | Logs output | Sign in | Checkout | Blog outline | Export bi-box-arrow-right
        | 退出全屏 | How to log out | Salir de pantalla completa""",
    ),
)
def test_sign_out_labels(label, expected):
    assert lexicon.signs_out(label) is expected


@pytest.mark.parametrize(
    ("label", "expected"),
    cases(
        """Language | Toggle theme | Dark mode | Dark | Deutsch | English (US) | 🇫🇷 Français | EN
        | 简体中文 | Switch workspace | Change organisation | Sprache | lucide-moon | 切换租户""",
        "Workspaces | Deutsche Bank | Dark chocolate | Change password | Switch | Sun | Users",
    ),
)
def test_labels_that_change_the_whole_session(label, expected):
    assert lexicon.changes_session(label) is expected


@pytest.mark.parametrize(
    ("label", "expected"),
    cases(
        "Next | Next → | Save and go | Create project | Weiter | Änderungen speichern | 下一步",
        "Back | Cancel | Saved searches | Created | What comes next in the life of an order",
    ),
)
def test_labels_that_advance(label, expected):
    assert lexicon.advances(label) is expected


@pytest.mark.parametrize(
    ("label", "expected"),
    cases(
        "Cancel | × | × Close | No, thanks | Not now | Schließen | 取 消 | CloseIcon | btn-close",
        "Cancel order | Close account | Notes | No results | Yes | lucide-trash-x | ",
    ),
)
def test_labels_that_dismiss(label, expected):
    assert lexicon.dismisses(label) is expected


@pytest.mark.parametrize(
    ("label", "expected"),
    cases(
        "Log in | LOGIN | Sign in to Acme | Jetzt anmelden | Se connecter | 登 录 | Zaloguj się",
        "Login history | Last login | Sign up | Log out | 退出登录 | 登录日志",
    ),
)
def test_sign_in_labels(label, expected):
    assert lexicon.signs_in(label) is expected


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text())
def test_no_label_both_dismisses_and_destroys(text):
    assert not (lexicon.dismisses(text) and lexicon.is_destructive(text))
