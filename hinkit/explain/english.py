"""English words: nouns from the names of node types, plurals, articles and verb forms."""

import re

_WORD_BREAK = re.compile(r"[\s_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACRONYMS = {"asin", "cpu", "dj", "dvd", "ip", "isbn", "poi", "sku", "tv", "url"}
_PLURALS = {
    "person": "people", "child": "children", "man": "men", "woman": "women", "quiz": "quizzes",
    "shelf": "shelves", "hero": "heroes", "thesis": "theses", "diagnosis": "diagnoses",
    "criterion": "criteria", "movie": "movies", "cookie": "cookies", "hoodie": "hoodies",
    "status": "statuses", "bus": "buses", "campus": "campuses", "alias": "aliases",
    "lens": "lenses", "niche": "niches", "menu": "menus", "sku": "skus", "tech": "techs",
    "series": "series", "species": "species", "news": "news", "media": "media", "music": "music",
    "software": "software", "equipment": "equipment", "staff": "staff", "clothing": "clothing",
}  # fmt: skip
_SINGULARS = {many: one for one, many in _PLURALS.items()}
# The past tense and the past participle.
_IRREGULAR_VERBS = {
    "build": ("built", "built"), "buy": ("bought", "bought"), "choose": ("chose", "chosen"),
    "draw": ("drew", "drawn"), "drink": ("drank", "drunk"), "drive": ("drove", "driven"),
    "eat": ("ate", "eaten"), "find": ("found", "found"), "give": ("gave", "given"),
    "go": ("went", "gone"), "grow": ("grew", "grown"), "hear": ("heard", "heard"),
    "hold": ("held", "held"), "keep": ("kept", "kept"), "know": ("knew", "known"),
    "lead": ("led", "led"), "make": ("made", "made"), "meet": ("met", "met"),
    "pay": ("paid", "paid"), "put": ("put", "put"), "read": ("read", "read"),
    "run": ("ran", "run"), "see": ("saw", "seen"), "sell": ("sold", "sold"),
    "send": ("sent", "sent"), "set": ("set", "set"), "shoot": ("shot", "shot"),
    "show": ("showed", "shown"), "sing": ("sang", "sung"), "speak": ("spoke", "spoken"),
    "take": ("took", "taken"), "teach": ("taught", "taught"), "wear": ("wore", "worn"),
    "win": ("won", "won"), "write": ("wrote", "written"), "bear": ("bore", "born"),
}  # fmt: skip
_IRREGULAR_FORMS = {form: forms for forms in _IRREGULAR_VERBS.values() for form in forms}


def words(name: str) -> list[str]:
    """The words of a name in any style: `TVShow` gives TV, show and `MADE_BY` gives made, by."""
    parts = [part for part in _WORD_BREAK.split(name) if part] or [name]
    mixed_case = name != name.upper()
    return [
        part.upper()
        if part.lower() in _ACRONYMS or (mixed_case and len(part) > 1 and part.isupper())
        else part.lower()
        for part in parts
    ]


def noun(name: str) -> str:
    """What one node of a type is called: `ProductLines` and `product_line_id` give product line."""
    parts = words(name)
    if len(parts) > 1 and parts[-1].lower() in ("id", "ids"):
        parts.pop()
    return " ".join([*parts[:-1], _singular(parts[-1])])


def plural(text: str) -> str:
    """The plural of a noun such as `noun` gives."""
    head, of, tail = text.partition(" of ")
    before, space, last = head.rpartition(" ")
    return before + space + _PLURALS.get(last, _with_s(last)) + of + tail


def with_article(text: str) -> str:
    """`a user`, `an actor`, `an ISBN`."""
    vowel_sound = r"[aeio](?!u[a-z]|ne\b)|au|u(?![bcfknrstv][aeiou])|hour|[AEFHILMNORSX][A-Z]"
    return f"{'an' if re.match(vowel_sound, text) else 'a'} {text}"


def is_past(verb: str) -> bool:
    """Whether a word is a past tense or a past participle."""
    return verb in _IRREGULAR_FORMS or bool(re.search(r"[^e]ed$", verb))


def is_third_person(verb: str) -> bool:
    """Whether a word ends as `likes` does."""
    return bool(re.search(r"[^siu]s$", verb))


def plural_verb(verb: str) -> str:
    """The form that follows `you` or a plural: `is` gives are, and `watches` gives watch."""
    return {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}.get(
        verb, _without_s(verb)
    )


def past_tense(verb: str) -> str:
    return _past_forms(verb)[0]


def participle(verb: str) -> str:
    return _past_forms(verb)[1]


def _past_forms(verb: str) -> tuple[str, str]:
    if is_past(verb):
        return _IRREGULAR_FORMS.get(verb, (verb, verb))
    stem = plural_verb(verb)
    if stem in _IRREGULAR_VERBS:
        return _IRREGULAR_VERBS[stem]
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]|[pr]+efer|submit|control", stem):
        stem += stem[-1]
    form = re.sub(r"(?<=[^aeiou])y$", "i", stem).removesuffix("e") + "ed"
    return form, form


def _singular(word: str) -> str:
    return word if word in _PLURALS else _SINGULARS.get(word, _without_s(word))


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(s|x|z|ch|sh)$", word) else "s")


def _without_s(word: str) -> str:
    if not is_third_person(word):
        return word
    if re.search(r"..[^aeiou]ies$", word):
        return word[:-3] + "y"
    return word[:-2] if re.search(r"(ss|x|zz|ch|sh)es$", word) else word[:-1]
