"""How likely an address is to be a recipe, judged from the address alone."""

import re
from enum import IntEnum
from urllib.parse import unquote

from harness.addresses import path_and_query

_RECIPE_WORD = (
    r"recipe|rezept|recette|receta|receita|recepta|recept|ricett|reteta|retete|resepti|resep|retsept|oppskrift|opskrift"
    r"|uppskrift|przepis|tarif(?:i|ler)|syntag|sintag|cong-thuc|рецепт|συνταγ|レシピ|食譜|食谱|菜谱|레시피|מתכו|وصف[ةا]"
)
_HAS_RECIPE_WORD = re.compile(_RECIPE_WORD)
# The word must start a word of the path, as in "rezepte" or "kochrezept". "reception" and "receptor" are other words.
_NAMES_RECIPE = re.compile(rf"(?<![a-z])(?:koch|back|kook)?(?!recepti(?:on|v)|receptor)(?:{_RECIPE_WORD})")
# "25-summer-recipes" is a round-up, where "summer-soup-recipe" is a recipe.
_ROUND_UP = re.compile(r"(?<![^/])[^/]*[-_]recipes(?![a-z])[^/]*$")
# Path segments of pages that list posts, and of those that run the site.
_LISTS = (
    r"tags?|categor(?:y|ies|ia|ias|ie|ien)|kategori(?:e|en|er|a|ak)?|catégorie|rubrique|schlagwort|etiquetas?"
    r"|authors?|autor|auteur|collections?|topics?|search|suche|recherche|buscar|busca|zoeken"
)
_SERVICE = (
    r"log-?in|log-?out|sign-?in|sign-?up|register|anmelden|connexion|(?:my-)?account|cart|checkout|feed|cdn-cgi"
    r"|wp-(?:login|admin|json|content|includes)|xmlrpc|privacy(?:-policy)?|terms|contact(?:-us)?|about(?:-us|-me)?"
    r"|impressum|datenschutz|newsletter|subscribe|wprm_print|print"
)
_ASSET = r"\.(?:jpe?g|png|gif|webp|avif|svg|ico|css|js|json|xml|txt|pdf|gz|zip|mp[34]|woff2?|ttf)$"
_UNLIKELY_PATH = re.compile(
    rf"/(?:(?:recipes?|rezepte?|product|post)[-_])?(?:{_LISTS}|{_SERVICE})(?:/|\.\w+$|$)"
    r"|^/(?:go|out|recommends)/|/(?:page|pagina|seite|strona|sida|side)[/-]?\d+(?:/|\.\w+$|$)|/comment-page-\d+"
    rf"|{_ASSET}"
)
_UNLIKELY_QUERY = re.compile(r"(?:^|&)(?:(?:page|paged|pg|seite|offset)=\d|(?:s|search|tag|cat|category|author)=)")
# The home page, in any language, and the index of recipes or of a month. With a query these can be anything.
_FRONT_PAGE = re.compile(
    rf"(?:/[a-z]{{2}}(?:[-_][a-z]{{2}})?)?(?:/(?:all-)?(?:{_RECIPE_WORD})\w{{0,3}}(?:-index)?|/\d{{4}}(?:/\d\d){{1,2}})?"
    r"(?:/(?:index|home|default)(?:\.\w+)?)?"
)


class Rank(IntEnum):
    """How likely an address is to be a recipe. Lower ranks are sampled first."""

    NAMES_RECIPE = 0
    ORDINARY = 1
    UNLIKELY = 2


def names_asset(url: str) -> bool:
    """Whether an address ends like that of a picture, a script or another file that is no page."""
    return bool(re.search(_ASSET, path_and_query(url)[0].lower()))


def may_name_recipe(path: str) -> bool:
    """Whether a path in lower case has a word for "recipe". This is many times quicker than `rank_of`."""
    return _HAS_RECIPE_WORD.search(unquote(path) if "%" in path else path) is not None


def rank_of(url: str) -> Rank:
    """Rank an address by the words in its path and query.

    >>> [rank_of(f"https://example.com{path}").name for path in ("/recipes/soup", "/soup", "/recipes/tag/soup")]
    ['NAMES_RECIPE', 'ORDINARY', 'UNLIKELY']
    """
    path, query = (unquote(part).lower() for part in path_and_query(url))
    if _UNLIKELY_PATH.search(path) or _UNLIKELY_QUERY.search(query) or (not query and _FRONT_PAGE.fullmatch(path)):
        return Rank.UNLIKELY
    return Rank.NAMES_RECIPE if _NAMES_RECIPE.search(_ROUND_UP.sub("", path)) else Rank.ORDINARY
