"""Searching and recalling in languages other than English, in a store that mixes them."""

import pytest
from Stemmer import algorithms

from mdmem.search import analysis, languages
from tests.support import Agent

pytestmark = pytest.mark.slow

NOTES = {
    "russian": ("Откат", "Перед релизом проверяем миграции на новой копии."),
    "spanish": ("Pedidos", "Esto es lo que hay: los pedidos se guardan antes de ejecutar la migración de facturas."),
    "spanish-2": ("Caché", "La caché de la tienda se vacía cada noche, y no es lo que te parece."),
    "german": ("Sicherung", "Die Datenbank war zu groß, deshalb wird sie nur noch nachts gesichert."),
    "german-2": ("Tags", "Für jede Version setzen wir einen Tag, und die Schema-Änderungen kommen zuerst."),
    "french": ("Livraison", "Nous avons déployé le service dans une autre région."),
    "portuguese": ("Filas", "Os trabalhadores não processam as mensagens com `os` quando a fila está cheia."),
    "polish": ("Kolejka", "Kolejka nie działa, gdy brakuje uprawnień do serwera."),
    "turkish": ("Yedek", "Sunucular için yedekler her gece alınır ve saklanır."),
    "finnish": ("Välimuisti", "Välimuisti tyhjennetään palvelimelta yöllä."),
    "greek": ("Αντίγραφα", "Οι βάσεις αντιγράφονται κάθε βράδυ."),
    "arabic": ("النسخ", "يتم حفظ الملفات كل ليلة."),
    "serbian": ("Копије", "Резервне копије чувамо на серверима."),
    "mixed": ("Timeout", "Если соединения рвутся: the pool is too small for the workers that wait."),
    "english": ("Workers", "Workers die when the war file lacks `os` or net, which is a con of the plan."),
}


@pytest.fixture
def mixed(repo, memories):
    for slug, (title, text) in NOTES.items():
        repo.note(slug, f"---\ntitle: {title}\n---\n{text}")
    return memories


def found(memories, text):
    return [hit.slug for hit in memories.search(text).results]


def test_every_stemmer_has_a_language():
    older_versions = {"porter", "dutch_porter"}
    assert {language.name for language in languages.LANGUAGES} == set(algorithms()) - older_versions - {"english"}


@pytest.mark.parametrize(
    ("word", "slug"),
    [
        ("миграция", "russian"),
        ("МИГРАЦИЯМИ", "russian"),
        ("новый", "russian"),
        ("migraciones", "spanish"),
        ("migracion", "spanish"),
        ("ejecutamos", "spanish"),
        ("Datenbanken", "german"),
        ("Änderung", "german-2"),
        ("Datenbanken-Liste", "german"),
        ("déployer", "french"),
        ("de\u0301ployer", "french"),
        ("processar", "portuguese"),
        ("serwerów", "polish"),
        ("sunucuları", "turkish"),
        ("palvelimelle", "finnish"),
        ("βάση", "greek"),
        ("بالملفات", "arabic"),
        ("сервер", "serbian"),
        ("соединение", "mixed"),
        ("waiting", "mixed"),
    ],
)
def test_one_word_finds_its_other_forms(mixed, word, slug):
    result = mixed.search(word)
    assert [hit.slug for hit in result.results] == [slug]
    assert (result.corrected, result.unmatched) == ({}, [])


def test_a_word_counts_once_however_many_languages_stem_it(mixed):
    assert mixed.search("facturas").results[0].relevance == 1
    assert mixed.search("factura").results[0].relevance == 1


@pytest.mark.parametrize("text", ["die", "war", "con", "os", "net", "os net", "why do they die", "workers die"])
def test_another_languages_stop_word_is_still_found_in_english(mixed, text):
    assert "english" in found(mixed, text)


def test_a_stop_word_is_found_as_code_or_by_itself_in_its_own_language(mixed):
    assert "portuguese" in found(mixed, "como é que se usa `os`")
    assert "german-2" in found(mixed, "Tag")


def test_stop_words_bring_in_no_memory(mixed):
    assert found(mixed, "la migración") == ["spanish"]
    result = mixed.search("¿dónde está la contraseña de la impresora?")
    assert (result.results, result.unmatched) == ([], ["contraseña", "impresora"])


def test_english_memories_are_not_stemmed_in_other_languages(mixed):
    assert found(mixed, "fila") == ["portuguese"]  # In Portuguese, "file" would have the same stem.


def test_an_english_question_keeps_to_its_english_words(mixed):
    assert found(mixed, "where is the file") == ["english"]
    assert found(mixed, "what about the Datenbanken") == ["german"]


def test_a_phrase_matches_in_other_forms(mixed):
    result = mixed.search('"новая копия"')
    assert ([hit.slug for hit in result.results], result.notes) == (["russian"], [])


@pytest.mark.parametrize(("typo", "word"), [("мигарция", "миграции"), ("Datnebanken", "datenbank")])
def test_a_typo_is_corrected_to_a_word_as_written(mixed, typo, word):
    assert mixed.search(typo).corrected == {typo: word}


def test_the_snippet_starts_at_the_other_form(repo, memories):
    repo.note("long", "Это предложение ни о чём. " * 30 + "Здесь описаны миграции базы. " + "И ещё одно. " * 30)
    assert memories.search("миграция").results[0].snippet.startswith("…Здесь описаны миграции")


def test_a_memory_rewritten_in_another_language_is_stemmed_in_it(repo, memories):
    repo.note("one", "The invoices are sent at night.")
    assert found(memories, "invoice") == ["one"]
    repo.note("one", "Die Rechnungen werden in der Nacht verschickt.")
    assert found(memories, "Rechnung") == ["one"]


@pytest.mark.parametrize(
    "prompt",
    [
        "esto no es lo que te pedí",
        "esto no es lo que te pedi",
        "gracias",
        "nein, das ist nicht das, was ich wollte",
        "non, ce n'est pas ce que je voulais",
        "não era isso que eu queria",
        "нет, это не то, что я просил",
    ],
)
def test_conversation_recalls_nothing(repo, mixed, prompt):
    assert Agent(repo.root).prompt(prompt) == ""


@pytest.mark.parametrize(
    ("prompt", "slug"),
    [
        ("¿por qué se vacía la caché?", "spanish-2"),
        ("warum wird die Datenbank nur nachts gesichert?", "german"),
        ("когда мы проверяем миграции?", "russian"),
        ("workers die", "english"),
        ("why is the war lacking os", "english"),
    ],
)
def test_a_question_recalls_its_memory(repo, mixed, prompt, slug):
    assert f"project/{slug}" in Agent(repo.root).prompt(prompt)


def test_terse_english_and_code_are_in_no_other_language():
    for text in ["Deploy via helm, no sudo", "Node 11 workers", "OS: DE, LA"]:
        assert languages.of_text(analysis.words(text)) == ()
