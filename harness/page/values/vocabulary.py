"""The words around a recipe's time, yield and author. The notation is that of `harness.page.vocabulary`."""

# Labels of times. A label with words of several lists is read by the first of them here.
OTHER_TIME = """
read reading ago within video lesezeit lesedauer leestijd lecture lectura lettura leitura lästid læsetid czytania
keeps shelf storage store fridge_life haltbar* conserv* houdbaar* holdbar* hållbar*
"""

TOTAL_TIME = """
total* totaal* totalt* ready takes overall start_to_finish gesamt* insgesamt fertig klaar prêt prête listo lista
pront* klar klart färdig* samlet i_alt kokonais* valmis całkowit* łączn* celkov* celkem spolu összes* teljes ukupn*
skupn* toplam общее всего загальн* συνολ* 合計 总 總 총
"""

REST_TIME = """
rest resting rise rising proof* proving prove chill* cool* marinat* marinad* soak* freez* refrigerat* set setting
stand* wait* inactive additional extra passive ferment* ruhe* warte* kühl* gehzeit wacht* rust* koel* repos* attente
pause ripos* lievit* espera descanso vila* jäs* hvile* hæve* heve* vente* oczekiw* odpoč* pihen* dinlen* ожидан*
αναμον*
"""

PREP_TIME = """
prep preps prepar* prepping active hands_on work working vorbereit* arbeit* aktiv* voorbereid* préparation preparo
förbered* forbered* arbejds* arbeids* arbets* esivalmist* przygotow* příprav* príprav* előkész* priprem* priprav*
hazırl* pregătire подготов* підготов* προετοιμ* 準備 准备 下ごしらえ 준비
"""

COOK_TIME = """
cook cooks cooking bake bakes baking grill* roast* fry frying smok* simmer* oven koch* back* gar garen garzeit
zubereit* bereid* kook* baktijd oventijd cuisson cocción cocinado horneado elaboración cottura cozimento cozedura
confeção forno tillagning* tillredning* koktid ugn* tilbered* koge* koke* stege* steke* bage* valmistus* paisto*
gotowan* pieczen* vařen* varen* pečen* elkész* főzés* sütés* kuhanj* pişir* gătire приготов* готовк* приготуван*
μαγείρ* ψήσιμ* εκτέλεσ* 調理 烹饪 烹飪 조리
"""

ANY_TIME = """
time times duration zeit dauer tijd duur temps durée tiempo duración tempo durata duração tid tiden aika czas čas
doba idő vrijeme vreme süre* timp время час χρόνος 時間 时间 시간
"""

# Words that a label may have besides.
LABEL_FILLERS = """
in en em om på i de di da do du d of the and und et e y og och a required needed approx approximately about around
ca circa etwa env environ aprox ongeveer cerca ok około recipe estimated or clock icon timer za na для
"""

UP_TO = """
under less_than or_less up_to unter weniger_als bis_zu moins_de menos_de até meno_di minder_dan max do до 以内
"""

MORE_THAN = """
over more_than plus overnight über mehr_als plus_de más_de mais_de più_di oltre meer_dan över zzgl ponad более 以上
"""

# Before the number of a yield.
YIELD_LABELS = """
serves serve servings yield yields makes feeds portions portion portionen personen ergibt menge porties aantal
personnes parts quantité rendement donne raciones porciones comensales rinde porzioni dosi dose persone rendimento
rende porções doses porții portioner porsjoner personer antal antall mængde annoksia annosta porcje porcji porce
porcí porcie adag adagok kişilik porsiyon porcija porcije порции порций порції выход μερίδες 分量 份量
"""

# Words that such a label may have besides, and that may stand between it and its number.
YIELD_FILLERS = """
number no of recipe this size s total about approx approximately around roughly up to a for für anzahl ca etwa
zutaten nombre nb de pour environ para até aprox numero número di per circa voor ongeveer för til dla liczba ilość
počet pro na broj количество на для ingredients ingredient ingrédients ingredienti ingredientes ingrediënten
ingredienser składniki suroviny hozzávalók sastojci ингредиенты rezept recette recept original
"""

# Before "by" and a name.
CREDIT_WORDS = """
recipe recipes written posted published created submitted added shared developed contributed story words author ein
rezept verfasst geschrieben erstellt veröffentlicht une recette publié publiée proposé proposée écrit rédigé receta
escrito publicado receita enviada enviado ricetta scritto recept geschreven ett opskrift oppskrift skrevet
"""

BY_WORDS = "by von par por door av af di courtesy_of"

AUTHOR_LABELS = """
author authors autor autorin autora auteur auteure autrice autore författare forfatter szerző yazar автор
kirjoittaja
"""

# What follows "by" in menus and filters.
NOT_NAMES = """
category categories course cuisine ingredient* season diet method type date meal occasion name rating popularity
kategorie email e mail post phone hand the_time the_way far continuing using clicking submitting signing subscribing
"""

# Headings and labels of the optional fields.
OPTIONAL_LABELS = {
    "notes": "notes note recipe_notes cook_s_notes notizen anmerkungen notities notas noter notater anteckningar uwagi",
    "equipment": "equipment special_equipment tools utensils utensilien zubehör ustensiles matériel utensílios "
    "utensilios keukenspullen attrezzatura redskap udstyr utstyr",
    "category": "course category recipe_type kategorie gericht catégorie categoria categoría gang kategori",
    "cuisine": "cuisine küche keuken cucina cocina culinária kök køkken kjøkken kuchnia",
    "keywords": "keyword keywords schlagwörter mots_clés trefwoorden",
    "dietary_restrictions": "diet special_diet dietary",
    "nutrients": "nutrition nutrition_facts nutrition_information nutritional_information calories nährwerte kalorien "
    "voedingswaarden valeurs_nutritionnelles valori_nutrizionali información_nutricional näringsvärde",
}
