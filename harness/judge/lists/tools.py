"""Equipment that a page sets like ingredients, under no heading of its own."""

import re
from collections.abc import Sequence
from itertools import groupby

from harness.judge.lists.items import Item
from harness.judge.lists.layout import Layout

# A final `*` stands for any ending, and `_` for a space.
_TOOLS = """
thermom* termóm* termom* blender* mixer* mixeur* processor skillet* saucepan* frying_pan* baking_dish* baking_sheet*
baking_tray* baking_pan* loaf_pan* cake_pan* cake_tin* muffin_tin* springform* ramekin* spatula* whisk sieve
rolling_pin piping_bag* parchment baking_paper foil plastic_wrap cling_film toothpick* skewers twine cheesecloth mould*
backpapier backblech* auflaufform* kastenform* spritzbeutel* frischhaltefolie alufolie küchengarn zahnstocher
bakpapier ovenschaal bakvorm* spuitzak* staafmixer vershoudfolie
moule* douille* poche_à poches_à papier_sulfurisé papier_cuisson papier_guitare emporte-pièce* fouet spatule*
molde moldes manga_pastelera papel_de_horno papel_manteiga batidora liquidificador assadeira
carta_forno carta_da_forno stampo teglia sac_à_poche bakplåtspapper bagepapir bakepapir leivinpaperi*
papier_do_pieczenia tortownic* pečicí_papír sütőpapír* пергамент* блендер* миксер*
"""
_TOOL = re.compile(rf"\b(?:{'|'.join(_TOOLS.split())})\b".replace("*", r"\w*").replace("_", " "))
_LONGEST = 200


def without_tools(layout: Layout, lacking: Sequence[Item], items: Sequence[Item]) -> list[Item]:
    """Leave out the lacking lines that name a tool, and each lacking group in which a third of the lines do."""
    tools = {item for item in lacking if _names_tool(item.text)}
    if tools and items[0].line >= 0:
        absent = set(lacking)
        for _, members in groupby(items, key=lambda item: layout.elements[item.element].parent):
            if (group := set(members)) <= absent and 3 * len(group & tools) >= len(group):
                tools |= group
    return [item for item in lacking if item not in tools]


def _names_tool(text: str) -> bool:
    # In "butter, for the cake tin", the tool is only a remark.
    return _TOOL.search(re.split(r"[,(]| for | für | pour | para | per ", text[:_LONGEST].lower())[0]) is not None
