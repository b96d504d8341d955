"""What labels and names tell an app to do, in each language."""

import re

import pytest

from agent_test.policy.lexicon import action_pattern, creates, deletes, saves, sense_of

SENSES = {
    "signs-out": "Log out, Abmelden, Cerrar sesión",
    "destroys": "Delete, user_delete, Ta bort, Smazat, 削除, Archivieren, fa-trash, shanchu",
    "commands": """Approve, increaseLikeCount, Add to cart, Unstar, Save filter,
        Freigeben, Publicar, Zatwierdź, Godkänn, Опубликовать, Onayla, 保存する, 저장, 发布文章""",
    "opens-form": "Edit, New issue, Edit refund reason, Sign in, Bearbeiten, Nuevo pedido, 编辑",
    "views": "Show deleted, getArchive, releaseList, Clear filters, Next, Suchen, Ver, 検索",
    None: "Followers, Shipping, Sent, Starred, Settings, Continue, Rechnungen, How to delete, 订单",
}


@pytest.mark.parametrize(
    ("text", "sense"),
    [(text.strip(), sense) for sense, texts in SENSES.items() for text in texts.split(",")],
)
def test_labels_and_names_have_a_sense(text, sense):
    assert sense_of(text) == sense


def test_a_word_is_a_verb_only_where_its_language_may_be_meant():
    assert sense_of("Visa", "sv-SE") == "views"
    assert sense_of("Visa", "en") != "views"


@pytest.mark.parametrize("text", ["", " ", "\0", "🗑" * 5000, "a" * 100_000, "_-_"], ids=len)
def test_any_text_is_read(text):
    assert sense_of(text, "x" * 50) in (None, "destroys")


def test_write_trials_are_told_apart_in_any_language():
    assert all(map(saves, ["Save changes", "Update", "Speichern", "Zapisz", "Kunde hinzufügen"]))
    assert not any(map(saves, ["Saved searches", "Address", "Delete"]))
    assert all(map(creates, ["items new", "Kunde anlegen", "Ajouter un client"]))
    assert not any(map(creates, ["news", "Edit address"]))
    assert all(map(deletes, ["Yes, remove it", "Move to bin", "fa-trash", "Löschen", "删除订单"]))
    assert not any(map(deletes, ["Archive", "Approve", "Binary"]))


def test_the_pattern_for_generated_tests_finds_acts_in_addresses():
    acts = re.compile(action_pattern(), re.I)
    assert all(map(acts.search, ["/a/deleteUser", "/7/ban", "/sign_out", "/a?_method=PUT"]))
    assert not any(map(acts.search, ["/banners", "/payments", "/items?page=2", "/calendar"]))
