"""Words, amounts and the files of languages."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.judge.wording import ingredient_fault
from harness.text.amounts import amounts_in, yields_in
from harness.text.durations import durations_in
from harness.text.roles import role_of
from harness.text.vocabulary import LANGUAGES
from harness.text.words import words_in


def keys_of(path):
    return {
        (table, key): terms for table, keys in tomllib.loads(path.read_text()).items() for key, terms in keys.items()
    }


@pytest.mark.parametrize("path", sorted(LANGUAGES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_language_has_only_the_keys_of_english_and_each_term_has_letters(path):
    found = keys_of(path)
    assert found.keys() <= keys_of(LANGUAGES / "en.toml").keys()
    assert all(words_in(term) and "*" not in term[:-1] for terms in found.values() for term in terms.split())


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1 1/2 cups", (1.5, 1.5, "cup")),
        ("1-1/2 Cups", (1.5, 1.5, "cup")),
        ("1 and 1/2 tsp.", (1.5, 1.5, "teaspoon")),
        ("1 ½ EL", (1.5, 1.5, "tablespoon")),
        ("¹⁄₂ lb", (0.5, 0.5, "pound")),
        (".5 oz", (0.5, 0.5, "ounce")),
        ("0,250 kg", (0.25, 0.25, "kilogram")),
        ("1,250 g", (1250, 1250, "gram")),
        ("1.250 l", (1.25, 1.25, "litre")),
        ("1 000 ml", (1000, 1000, "millilitre")),
        ("600 grammes", (600, 600, "gram")),
        ("2 à 3 cuillères à café", (2, 3, "teaspoon")),
        ("1 ст. л. соли", (1, 1, "tablespoon")),
        ("３００克", (300, 300, "gram")),
        ("2 eggs", (2, 2, "things")),
    ],
)
def test_an_amount_is_read(text, amount):
    assert [found[:3] for found in amounts_in(text)] == [amount]


@pytest.mark.parametrize(
    ("given", "kind"),
    [
        ("260 g flour", ""),
        ("280 g flour", "amounts changed"),
        ("9 oz flour", ""),
        ("16 oz flour", "amounts changed"),
        ("2 cups flour", ""),
        ("250 ml flour", ""),
        ("250 kg flour", "units changed"),
        ("250 flour", "units lost"),
        ("250 g sugar", "foods changed"),
        ("250 g flours", ""),
    ],
)
def test_an_amount_may_be_rounded_or_converted_and_no_more(given, kind):
    assert ingredient_fault(given, "250 g flour", bool) == kind


TEXTS = st.text(st.sampled_from("019½/⁄.,- ()aghéİß²٣मि分\xad"), max_size=20) | st.text(max_size=10)


@given(st.lists(TEXTS.map(lambda text: text.replace("\n", " ")), max_size=4))
def test_any_text_can_be_read_and_lines_split_alike_together(texts):
    assert words_in(" ".join(texts)) == [word for text in texts for word in words_in(text)]
    for text in texts:
        assert role_of(text)
        assert all(0 <= each.least <= each.most for each in (*amounts_in(text), *yields_in(text), *durations_in(text)))
