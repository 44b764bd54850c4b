import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.judge.suspects import find_suspects
from tests.support.facts import FIELDS, GOOD
from tests.support.pages import INGREDIENTS

PLANTED = [
    ("doubled", {"ingredients": INGREDIENTS * 2}),
    ("doubled", {"instructions": "Braten.\nKochen.\nBraten.\nKochen."}),
    ("one ingredient", {"ingredients": [" ".join(INGREDIENTS)]}),
    ("one ingredient", {"ingredients": ["豆腐1丁 ねぎ2本 味噌30g だし400ml"]}),
    ("single characters", {"ingredients": list("2 cups flour")}),
    ("single characters", {"ingredients": list("豆腐一丁ねぎ二本味噌")}),
    ("single characters", {"instructions": "\n".join("Жарить")}),
    ("one lump", {"instructions": "Remuer doucement. " * 30}),
    ("one lump", {"instructions": "弱火でゆっくり混ぜる。" * 30}),
    *(
        ("labels as steps", {"instructions": f"{first}\nFry the leeks well.\n{second}\nAdd the stock."})
        for first, second in [
            ("Step 1", "Step 2"), ("1. Schritt", "2. Schritt"), ("Шаг 1:", "Шаг 2:"), ("第一步", "第二步"),
            ("1", "2"), ("Step one", "Step two"), ("Étape 1/4", "Étape 2/4"), ("الخطوة ١", "الخطوة ٢"),
        ]
    ),
    ("impossible time", {"total_time": 28_519_422}),
    ("impossible time", {"total_time": -5}),
    ("impossible time", {"total_time": 10, "cook_time": 30}),
    ("impossible yield", {"yields": "1,200 servings"}),
    ("impossible yield", {"yields": "600 Portionen"}),
    ("entity", {"title": "Mac &amp; cheese"}),
    ("entity", {"title": "Mum&#039;s pie"}),
    ("entity", {"ingredients": ["Salt u0026 pepper", "2 eggs"]}),
    ("entity", {"title": "Mum & #039;s pie"}),
    ("tag", {"title": 'step-8">Pie'}),
    ("tag", {"title": "A **very** good pie"}),
    ("mojibake", {"title": "Tarte Ã la rhubarbe"}),
    ("tag", {"author": '<a href="/cook">Cook</a>'}),
    *(("mojibake", {"title": text.encode().decode("latin-1")}) for text in ["purê", "борщ", "肉じゃが", "Phở", "żur"]),
    *(("mojibake", {"title": text.encode().decode("cp1252")}) for text in ["Mum’s", "350°F", "Käse", "Grüße"]),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "changes"), PLANTED)
def test_a_planted_fault_of_each_kind_is_flagged(kind, changes):
    assert [suspect.kind for suspect in find_suspects(GOOD | changes)] == [kind]


@pytest.mark.parametrize(
    "changes",
    [
        {"ingredients": ["1 tsp salt", "2 eggs", "1 tsp salt"]},
        {"ingredients": ["盐", "糖", "油", "水", "豆腐一块"]},
        {"ingredients": ["2 cups cashews"]},
        {"instructions": "Bake 20 minutes.\nTurn.\nBake 5 minutes."},
        {"instructions": "1. Fry.\n2. Boil.\n3. Serve."},
        {"title": "„Heiß“ – MAÇÃ – PÂTÉ – NÃO – « café » – R&D; <3 – SÅ’n", "yields": "750 ml"},
        {"total_time": 20160, "cook_time": 0, "prep_time": None, "yields": "500 servings"},
    ],
)
def test_what_only_looks_suspect(changes):
    assert find_suspects(GOOD | changes) == []


@given(
    st.dictionaries(
        st.sampled_from([*FIELDS, "cook_time"]), st.recursive(st.none() | st.integers() | st.text(), st.lists)
    )
)
@pytest.mark.slow
def test_any_values_can_be_judged(values):
    assert all(suspect.reason and suspect.field in values for suspect in find_suspects(values))
