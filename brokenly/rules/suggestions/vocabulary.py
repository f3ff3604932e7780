"""Words that have a part to play in a product's name. All are spelt as `titles.folded` leaves them."""

from brokenly.rules.word_sets import word_set


def _spellings(text: str) -> dict[str, str]:
    """Of comma-separated groups, in which the first word stands for the rest."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


FILLERS = word_set(
    "a an and the of by in on to at or w new inc llc ltd corp co und der die das et le la les de du el y"
)
# What follows one of these is what the product fits or comes with, and not what it is.
FITS = word_set("for fits compatible fur pour para")
COMES_WITH = word_set("with includes including incl mit avec con")
COLOURS = _spellings(
    "black blk schwarz noir negro, white wht weiss blanc blanco, grey gray grau gris, silver slv silber,"
    "red rot rouge rojo, blue blau bleu azul, green grun vert verde, yellow gelb jaune, orange, pink, purple,"
    "brown braun, gold, beige, navy, teal, cyan, magenta, violet, khaki, olive, ivory, bisque, burgundy,"
    "charcoal, graphite, bronze, copper, turquoise, tan, cream, plum, lime, coral,"
    " maroon, stainless, titanium, clear"
)
SYNONYMS = COLOURS | _spellings(
    "tv television hdtv, laptop notebook, phone telephone, men mens man male herren homme,"
    "women womens woman ladies female damen femme, kid kids child children childrens youth junior,"
    "windows win pc, mac macintosh osx, pro professional, deluxe dlx, upgrade upg upgr, edition ed,"
    "version ver, standard std, academic student education educational acad, 2 ii, 3 iii, 4 iv,"
    "refurbished renewed refurb reconditioned remanufactured used preowned, fridge refrigerator"
)
UNITS = _spellings(
    "in inch inches zoll, ft foot feet, mm, cm, m meter metre meters metres, mb, gb, tb, mp megapixel"
    " megapixels, w watt watts, v volt volts, mah, hz, mhz, ghz, ml, l liter litre liters litres,"
    "oz ounce ounces, qt quart quarts, gal gallon, g gram grams, kg, lb lbs pound pounds, mg, cup cups,"
    "pack pk count ct piece pieces pcs, person, port ports, user users, channel, gen generation, year yr,"
    "disc, line, door, speed, slice, burner, drawer, sheet sheets, seat, tier, bay, button, key keys"
)
# Each with its worth in a smaller unit. Lengths are not here, as one name may give a cord and another a lens.
SAME_QUANTITY = {
    "gb": ("mb", 1e3),
    "tb": ("mb", 1e6),
    "l": ("ml", 1e3),
    "kg": ("g", 1e3),
    "ghz": ("mhz", 1e3),
}
# Two names that each have a word of one group, and not the same, are of different products.
ALTERNATIVES = (
    frozenset(COLOURS.values()),
    word_set("men women kid boy girl"),
    word_set("xxs xs small medium large xl xxl xxxl"),
    word_set("twin full queen king"),
    word_set("windows mac linux xbox playstation wii"),
    word_set("left right"),
    word_set("oak walnut maple cherry pine mahogany"),
    word_set("wired wireless"),
    word_set("basic standard deluxe premium premier pro ultimate enterprise"),
)
# So are two of which only one has such a word.
EDITIONS = word_set(
    "pro plus max mini lite ultra air se fe ti xl deluxe premium premier ultimate"
    " platinum kid 2 3 4 5 6 7 8 9"
)
# These set apart even what has the same part number.
TERMS_OF_SALE = word_set("refurbished bundle upgrade academic")
# These are named after what they fit. The other accessories often have model numbers of their own.
COVERINGS = word_set(
    "pad case cover sleeve skin protector pouch strap footprint liner decal sticker warranty manual"
)
ACCESSORIES = COVERINGS | word_set(
    "charger adapter cable battery mount bracket holder stand dock filter refill"
    " cartridge replacement spare lid"
)
# A link's text that has only these says nothing of the product.
CALLS_TO_ACTION = FILLERS | word_set(
    "buy get shop order check see view click tap visit find grab read learn try compare go here now today"
    " this that these those it its them one ones my our your their i we you is are can be from for with out"
    " price prices pricing latest current best lowest cheapest deal deals offer offers sale discount coupon"
    " more info details detail link links product products item page site website store online available"
    " availability review reviews image photo picture button cart add off save official affiliate ad us uk"
    " amazon com www walmart ebay etsy top pick choice overall budget value runner up favorite favourite"
    " recommended recommend love like use where why what how verdict conclusion final thoughts pros cons"
    " summary specs features hier kaufen bei ansehen preis prufen jetzt zum angebot ici acheter voir sur prix"
    " comprar aqui ver precio en"
)
