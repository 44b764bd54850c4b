"""The words of recipes, a language or a family of languages to a line.

Letter case and accents are ignored. A final `*` stands for any ending, and `_` for a space. Terms in scripts that
don't separate or that heavily join their words (from Hebrew to Korean, in Unicode's order) match anywhere in a line.
"""

INGREDIENT_HEADINGS = """
ingredient* ingrediens* ingredien* you_will_need you_ll_need what_you_need shopping_list
zutat* einkaufsliste du_brauchst man_nehme benodigdheden boodschappen* nodig il_vous_faut
du_behöver det_här_behöver du_trenger dette_trenger du_skal_bruge det_skal_du_bruge ainekset raaka_aineet hráefni
składnik* suroviny potrebujeme hozzávaló* sastojci sestavine sastāvdaļas koostisosad malzeme*
ингредиент* інгредієнт* складники продукты состав продукти съставки састојци υλικά συστατικά
bahan nguyên_liệu sangkap
材料 食材 用料 原料 主料 재료 ส่วนผสม วัตถุดิบ सामग्री
المكونات اجزاء مقادير مواد_لازم מצרכים מרכיבים
רכיבים
"""

METHOD_HEADINGS = """
instruction* direction* method preparation* procedure steps step how_to_make
zubereitung* anleitung schritt* so_geht_s so_wird_s bereiding* werkwijze instructies stap stappen aan_de_slag
étape* réalisation preparación elaboración instrucciones pasos paso preparazione procedimento
preparo preparação modo_de_fazer confeção mod_de_preparare preparare
gör_så tillagning instruktioner fremgangsmåde fremgangsmåte framgangsmåte slik_gjør sådan_gør tilberedning
valmistus* ohje ohjeet aðferð
przygotowani* wykonanie krok postup příprava elkészítés* priprema priprava postopek gaminimas pagatavošana
hazırlanış* yapılış* nasıl_yapılır
приготовлени* приготування приготвяне инструкци* шаг припрема εκτέλεση παρασκευή οδηγίες μέθοδος διαδικασία
cara_membuat langkah cách_làm thực_hiện
作り方 つくり方 手順 做法 作法 步骤 步驟 만드는 조리순서 조리법 วิธีทำ विधि طريقة طرز_تهیه הכנה
"""

# After a number.
UNITS = """
g gr grs gram* kg kgs kilo* ml cl dl l litre* liter* litro* litri millilit* cc
cup cups c tbsp* tbs tbl* tablespoon* tsp* teaspoon* t oz ounce* lb lbs pound pounds pint* quart quarts qt
pinch* dash dashes clove* can cans tin tins stick sticks slice slices sprig* bunch* handful* part parts
el tl esslöffel teelöffel prise* bund stück stk päckchen pck dose becher zehe* msp
eetlepel* theelepel* teen teentje* tenen snuf* blik bosje stuks
cuill* cs càs càc cas pincée* gousse* sachet* tranche* brin brins verre* tasse* botte
cuchar* cda* cdta* taza* pizca* diente* vaso* cucchia* pizzic* spicchi* bicchier* bustin*
colher* xícara* chávena* pitada* dente dentes lata latas copo* unidade* lingur* cană
msk tsk krm spsk ss ts st klyft* fedd fed knsp rkl kpl
łyż* szklan* szczypt* ząb* szt sztuk* dag lžíc* lžič* lyžic* lyžič* hrn* ks stroužk* špetk* pl čl
ek tk kk dkg db evőkanál teáskanál csipet gerezd žlic* žlič* kašik* šalic* šaukšt*
bardağı bardak su_bardağı yemek_kaşığı çay tatlı yemek su adet diş tutam
г гр грамм* кг мл л ст ч шт стакан* склянк* ложк* зубчик* щепотк* бр чаш* γρ γραμμ* κ κουταλ* φλ* σκελίδ* κιλ*
sdm sdt siung buah butir muỗng thìa chén
大さじ 小さじ 大匙 小匙 カップ 個 个 本 枚 片
克 勺 匙 杯 根 颗 顆 毫升
큰술 작은술 컵 개 스푼 ช้อน ถ้วย กรัม
कप चम्मच ग्राम كوب أكواب ملعقة ملاعق غرام جرام قاشق پیمانه گرم כוס כף כפות כפית גרם
"""

# Amounts without a number.
VAGUE_AMOUNTS = """
to_taste pinch handful prise nach_geschmack snufje pincée al_gusto pizca q_b qb pizzico a_gosto pitada nypa
szczypta do_smaku špetka ízlés_szerint csipet tutam по_вкусу за_смаком щепотка πρέζα secukupnya
適量 适量 少々 少许 少許 약간 적당량 स्वादानुसार
"""

FOODS = """
salt pepper* sugar flour butter oil water milk cream egg eggs yolk* onion* garlic tomato* potato* carrot* cheese
lemon* lime limes orange* juice vinegar honey syrup rice pasta bread chicken beef pork bacon fish salmon shrimp
bean* yeast vanilla cinnamon ginger parsley basil cilantro mint thyme cumin chili chilli* sauce stock broth yogurt
yoghurt chocolate cocoa almond* nuts oats banana* apple* avocado* cucumber* spinach mushroom* tofu mayonnaise mustard
wine gin rum vodka whiskey whisky bourbon tequila brandy vermouth campari bitters soda tonic liqueur ice coffee
salz pfeffer zucker mehl öl olivenöl wasser milch sahne ei eier zwiebel* knoblauch* kartoffel* käse zitrone* essig
zout peper suiker bloem boter olie olijfolie melk eieren ui uien knoflook kaas citroen* aardappel*
sel poivre sucre farine beurre huile eau lait crème oeuf* œuf* oignon* ail tomate* fromage citron* poulet pommes
sal pimienta azúcar harina mantequilla aceite agua leche huevo* cebolla* ajo ajos queso limón pollo patata* arroz
pepe zucchero farina burro olio acqua latte uova uovo cipoll* aglio pomodor* limone parmigiano lievito
pimenta açúcar farinha manteiga azeite óleo leite ovo ovos cebola* alho queijo limão frango
sare piper zahăr făină ulei lapte ouă ceapă usturoi
peppar peber socker sukker mjöl vetemjöl hvedemel hvetemel mel smör smør olja olje vatten vand vann mjölk mælk
grädde fløde fløte ägg æg lök løg løk vitlök* hvidløg hvitløk
suola* pippuri* sokeri* vehnäjauho* voita öljy* vettä maito* kananmuna* sipuli*
sól soli pieprz* cukier cukru mąk* masł* olej* oliw* woda wody mlek* jaj* cebul* czosn*
sůl soľ pepř cukr cukor mouk* múka múky másl* voda vody vode mlék* mliek* vejce vajc* cibul* česnek* cesnak*
bors liszt vaj olaj víz tej tojás* hagyma vöröshagyma fokhagyma tejföl
papar šećer* brašn* maslac* ulje ulja mlijek* luk luka češnjak* sladkor* moka moke poper
tuz karabiber şeker tereyağ* zeytinyağ* yağ süt yumurta soğan sarımsak domates
соль сіль сол перец перець сахар* цукор захар мук* борошн* брашно масл* олія вод* молок* мляко яйц* лук цибул*
чеснок* часник* картоф* морков* сыр* сметан*
αλάτι πιπέρι ζάχαρη αλεύρι βούτυρο ελαιόλαδο νερό γάλα αυγ* αβγ* κρεμμύδ* σκόρδ* ντομάτ* λεμόν*
garam gula tepung minyak telur bawang santan muối đường trứng hành tỏi thịt
塩 盐 鹽 糖 油 卵 蛋 粉 肉 酒 醋 酢 葱 蔥 蒜 姜 奶 牛乳 ねぎ バター しょうゆ みりん
소금 설탕 간장 마늘 양파 기름 고기 계란
เกลือ น้ำตาล น้ำปลา กระเทียม ไข่ नमक चीनी तेल प्याज आटा ملح سكر زيت دقيق بصل بيض نمک روغن پیاز מלח סוכר שמן קמח בצל ביצ
"""

COOKING_VERBS = """
preheat* heat bake boil simmer* stir* whisk* mix combine add pour chop slice dice mince fry sauté* roast grill cook
knead fold drain season sprinkle drizzle melt blend beat serve garnish shake strain muddle marinate toss spread
chill refrigerate peel grate rinse soak steam mash sift transfer squeeze freeze blitz brush whip
vorheiz* erhitz* back backen koch kochen köchel* rühr* verrühr* unterrühr* misch* vermisch* vermeng* schneid* hack*
anbrat* braten würz* abschmeck* schäl* gieß* abgieß* knet* verknet* bestreu* servier* hinzu* dazugeb* pürier* waschen
verwarm* verhit bak kook roer meng voeg snijd snij giet klop schil bestrooi serveer schep kneed bestrijk
préchauff* chauff* cuire cuisez bouillir mélang* ajout* vers verser versez coup couper coupez hach* éminc* épluch*
fouett* enfourn* égoutt* assaisonn* saupoudr* servez servir remu* incorpor* revenir fondre mixez mixer
precalent* precalient* calent* calient* horne* herv* hierv* mezcl* añad* agreg* viert* cort* pica picar picamos
bate batir batimos frei* fríe sofr* cocin* cocer cuece remov* escurr* sazon* sirv* tritur* amas* program* pelar
preriscald* scald* cuoc* inforn* bollire mescol* aggiung* versa* tagli* trit* sbatt* frull* rosol* soffrigg* scol*
impast* unite unire condite servite
preaque* aqueç* aquec* asse assar cozinh* ferv* mistur* adicion* acrescent* junte despej* pique bata refog* frit* mexa
tempere amestec* adaug* fierb* coace* toac* prăj*
värm* grädda koka rör blanda tillsätt häll hacka skär vispa stek* fräs skala krydda servera smält
forvarm* varm kog kok bland tilsæt tilsett hæld hak hakk skær skjær pisk visp steg skræl skrell krydr* smelt
kuumenna paista keitä sekoita lisää kaada pilko vatkaa kuori mausta tarjoile
rozgrz* podgrz* piec piecz* upiec* gotow* gotuj* ugot* zagot* miesza* wymiesza* doda* wla* wlej* wsyp* pokro* posiek*
smaż* podsmaż* usmaż* dopraw* ubij* zmiks* posyp* obra*
předehř* peče* upeč* vař* uvař* varíme smích* zmieša* promích* premieša* přid* nakráj* osmaž* orest* opeč* osol*
zalij* nalij* nalej* podáv*
melegít* előmeleg* süt* megsüt* főz* megfőz* kever* összekever* elkever* hozzáad* adjuk önt* felvág* vágjuk pirít*
megpirít* sózzuk tálal* aprít*
zagrij* zagrej* kuha* skuha* kuva* pomiješ* promiješ* pomeš* zmeša* premeš* nareži* narež* nasjeck* prži* poprž* ulij*
ısıt* pişir* kaynat* karıştır* ekle* ilave dök* doğra* çırp* kavur* kızart* yoğur* haşla* servis
разогре* нагре* выпека* запека* варит* отвар* свари* смеша* перемеша* добав* влейте влить налейте нареж* нареза*
взбе* взби* обжар* посол* подава* розігрі* випіка* зміша* переміша* дода* наріж* наріза* обсмаж* загре* разбърк* изпеч*
προθερμ* ζεστ* ψήν* ψήσ* βράζ* βράσ* ανακατ* προσθέ* ρίχν* ρίξ* κόβ* κόψ* χτυπ* σοτάρ* τηγαν* σερβίρ*
panaskan rebus aduk campur* tambahkan masukkan tuang* potong goreng tumis sajikan trộn xào chiên luộc nướng thái đun
炒 煮 焼 烤 蒸 揚げ 炸 煎 切 混ぜ 加え 加入 倒入 放入 入れ 拌 茹で ゆで 加熱 加热 腌 醃 盛
볶 끓 썰 섞 넣 굽 구워 삶 ผัด ต้ม ทอด ใส่ หั่น ผสม डाल मिला पका भून उबाल गरम
اخلط يخلط أضيف يضاف سخن اخبز قلب اسكب تفت مخلوط اضافه מערבב מוסיפ מחממ אופים מבשל מטגנ
"""

# After a number.
TIME_UNITS = """
min mins minut* mn minuuttia perc dakika dk menit phút мин* хв* λεπτ* h hr hrs hour* std stunde* uur heure*
hora* ora ore timm* time timer tunti* godz* hod* óra saat час* ώρ* 分 時間 小时 小時 분 시간 นาที मिनट دقيقة דקות
"""

YIELD_WORDS = """
serves serving* yield* makes portion* pers person* people porcion* racion* comensales porzion* porç* rendimento
porți* porsjon* annos* porcj* porce porcí porcie adag kişilik порци* порці* μερίδες 人分 人前 人份 인분
"""

# The rows of a nutrition table look like measured ingredients.
NUTRIENTS = """
calorie* calories kcal kj energy fat fats saturate* carb carbs carbohydrate* protein proteins fibre fiber sugars
sodium cholesterol potassium calcium vitamin*
kalori* energi* fett eiweiß kohlenhydrat* ballaststoff* vet vetten koolhydra* eiwit eiwitten vezels
lipides glucides protéines fibres grasas proteínas carbohidratos hidratos grassi proteine carboidrat* gordura* fibra*
kolhydrat* kulhydrat* karbohydrat* fedt tłuszcz* węglowodan* białko tuky bílkoviny sacharidy zsír szénhidrát
белки жиры углеводы ккал λιπαρά πρωτεΐν* υδατάνθρακ* たんぱく質 脂質 炭水化物 脂肪 蛋白质 碳水 단백질 탄수화물
"""

PURCHASES = """
add_to_cart add_to_basket add_to_bag add_to_trolley buy_now buy_it_now sold_out out_of_stock in_stock
in_den_warenkorb in_winkelwagen in_winkelmand* ajouter_au_panier añadir_al_carrito añadir_a_la_cesta agregar_al_carrito
aggiungi_al_carrello adicionar_ao_carrinho adaugă_în_coș lägg_i_varukorg* læg_i_kurv*
legg_i_handlekurv* lisää_ostoskoriin
do_koszyka do_košíku do_košíka kosárba u_košaricu v_košarico sepete_ekle в_корзину до_кошика στο_καλάθι
カートに入れる カートに追加 加入购物车 加入購物車 장바구니
"""

# In a title, these name a list.
COLLECTIONS = """
recipes ideas dishes meals dinners
rezepte ideen gerichte recepten ideeën gerechten recettes idées recetas platos ricette piatti receitas ideias rețete
opskrifter oppskrifter recepter reseptiä reseptit przepisy przepisów pomysłów recepty receptů receptov receptek recepti
recepata tarifleri tarifler рецепты рецептов рецепти рецептів συνταγές
まとめ 特集 ランキング 大全 合集 모음
"""

# These name a list only after a number. Some languages count in the singular.
COUNTED = """
ways desserts cocktails drinks salads soups snacks appetizers sides breakfasts lunches things foods tips
best favorite* favourite* besten meilleur* mejores migliori melhores bästa bedste beste najlepsz* лучших recept tarif
"""

# A number before one of these describes a single dish: "5 ingredient soup".
NOT_COUNTED = """
ingredien* minut* min mins hour* day days step steps layer* cheese bean spice can pot pan way
zutaten stunden schritt* heures étapes horas pasos ore минут* składnik* dakika*
"""

RECIPE_WORDS = """
recipe rezept recept* recette receta ricetta receita rețeta opskrift oppskrift resepti przepis
tarifi рецепт συνταγή resep
レシピ 食谱 食譜 做法 레시피
"""
