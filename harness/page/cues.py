"""Which lines head a part of a recipe, and which read like an ingredient or a step."""

import re
from functools import lru_cache

from harness.page import vocabulary
from harness.page.recognition.lines import is_measured, names_food
from harness.page.terms import Terms, has_joined_script, words_of
from harness.records.stated import ASIDE, EQUIPMENT, FOOD, HEADING_OF, ORDER, PROPERTY_OF, PageReading

_ASIDES = """
note notes tip tips hint hints nutrition* comments reviews related faq* video
storage storing variation* substitution* you_may_also you_might_also more_recipes did_you_make tried_this share tags
tipp tipps hinweis* notiz* anmerkung* nährwert* kommentare
opmerking* notities voedingswaarde* weetje variatietip bewaartip reacties
astuce* conseil* remarque* commentaires valeurs_nutritionnelles
nota notas consejo* truco* comentarios nutricion* consigli* conservazione nutrizion*
dica dicas sfat* näring* næring* vinkki vinkit ravinto*
wskazówk* porad* rada uwagi wartości_odżywcze poznámk* tipy megjegyzés* tápérték* savjet* nasvet* püf
совет* примечани* порад* комментари* σημείωσ* συμβουλ* διατροφ* catatan
ポイント コツ 栄養 小贴士 小貼士 小窍门 팁
"""
_EQUIPMENT = """
equipment tools utensils supplies utensilien zubehör küchengeräte küchenhelfer hilfsmittel hilfreich keukenspullen
keukengerei materiaal ustensile* matériel accessoires utensilio* strumenti attrezzatur* redskap* utstyr udstyr välineet
sprzęt akcesoria pomůcky eszközök инвентарь σκεύη 道具 器具 工具 도구
"""
_HEADINGS = {
    EQUIPMENT: Terms(_EQUIPMENT),
    ASIDE: Terms(_ASIDES),
    HEADING_OF["ingredients"]: Terms(vocabulary.INGREDIENT_HEADINGS),
    HEADING_OF["instructions"]: Terms(vocabulary.METHOD_HEADINGS),
}
_ANY_HEADING = Terms(_EQUIPMENT + _ASIDES + vocabulary.INGREDIENT_HEADINGS + vocabulary.METHOD_HEADINGS)
_LABEL = re.compile(r"instru[ck]|section|untitled|default|heading", re.I)
_FOODS = Terms(vocabulary.FOODS)
_COOKING_VERBS = Terms(vocabulary.COOKING_VERBS)
_LONGEST_HEADING, _LONGEST_JOINED_HEADING, _LONGEST_INGREDIENT, _LONGEST_FOOD = 45, 14, 160, 50
_LONGEST_STUB = {"ingredients": 25, "instructions": 45}
_SHORTEST_STEP, _SHORTEST_ORDER, _OPENING = 12, 20, 250


def find_cues(reading: PageReading) -> dict[str, list[int]]:
    """Sort a page's lines by what they seem to be; see `PageReading.cues`."""
    cues: dict[str, list[int]] = {}
    for index, line in enumerate(reading.lines):
        if not line.is_link:
            label = line.text.partition(":")[0]
            if len(label) <= _LONGEST_HEADING and (cue := _cue_of(label)):
                cues.setdefault(cue, []).append(index)
            if len(line.text) > _SHORTEST_ORDER and _is_verb(line.text[:_SHORTEST_ORDER].partition(" ")[0]):
                cues.setdefault(ORDER, []).append(index)
    for field, reads_like in (("ingredients", _reads_like_ingredient), ("instructions", _reads_like_step)):
        marked = reading.markup.get(PROPERTY_OF[field], [])
        if sum(map(len, marked)) < _LONGEST_STUB[field] or marked == reading.markup.get("description"):
            cues[field] = [index for index, line in enumerate(reading.lines) if reads_like(line.text)]
    return cues


def is_label(heading: str) -> bool:
    """Whether a heading says only that a step or a method follows, as "Step 2" and "First instruction" do."""
    words = words_of(heading)
    return len(words) <= 2 and bool(
        _HEADINGS[HEADING_OF["instructions"]].find(heading, words) or _LABEL.search(heading)
    )


@lru_cache(maxsize=8192)
def _cue_of(text: str) -> str:
    if not text or text[0].isdigit() or (len(text) > _LONGEST_JOINED_HEADING and has_joined_script(text)):
        return ""
    words = words_of(text.partition("(")[0])
    opening = words[:3] if len(words) <= 4 else words[:1]
    if (len(words) == 1 or not text.endswith((".", "。"))) and _ANY_HEADING.find(text, opening):
        for cue, terms in _HEADINGS.items():
            if terms.find(text, opening):
                return cue
    return FOOD if _FOODS.find(text, words) else ""


@lru_cache(maxsize=8192)
def _is_verb(word: str) -> bool:
    return any(map(_COOKING_VERBS.term_of, words_of(word)))


def _reads_like_ingredient(text: str) -> bool:
    if len(text) > _LONGEST_INGREDIENT:
        return False
    return is_measured(text, words_of(text)) or (len(text) <= _LONGEST_FOOD and names_food(text))


def _reads_like_step(text: str) -> bool:
    return (len(text) >= _SHORTEST_STEP or has_joined_script(text)) and _COOKING_VERBS.occur_in(text[:_OPENING])
