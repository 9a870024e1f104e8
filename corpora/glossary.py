"""Universal Dependencies labels in words, for tags that nobody has described."""

from functools import lru_cache

from taggers import tags

PARTS_OF_SPEECH = {
    "ADJ": "adjective",
    "ADP": "adposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "coordinating conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "numeral",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "proper noun",
    "PUNCT": "punctuation",
    "SCONJ": "subordinating conjunction",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "other",
}

FEATURES = {
    "Abbr": {"Yes": "abbreviation"},
    "Animacy": {"Anim": "animate", "Inan": "inanimate"},
    "Aspect": {"Imp": "imperfective", "Perf": "perfective", "Prog": "progressive"},
    "Case": {
        "Abl": "ablative",
        "Acc": "accusative",
        "Dat": "dative",
        "Gen": "genitive",
        "Ins": "instrumental",
        "Loc": "locative",
        "Nom": "nominative",
        "Voc": "vocative",
    },
    "Definite": {"Def": "definite", "Ind": "indefinite"},
    "Degree": {"Abs": "absolute", "Cmp": "comparative", "Pos": "positive", "Sup": "superlative"},
    "Foreign": {"Yes": "foreign"},
    "Gender": {"Com": "common gender", "Fem": "feminine", "Masc": "masculine", "Neut": "neuter"},
    "Mood": {"Cnd": "conditional", "Imp": "imperative", "Ind": "indicative", "Sub": "subjunctive"},
    "Number": {"Dual": "dual", "Plur": "plural", "Sing": "singular"},
    "NumType": {"Card": "cardinal", "Frac": "fraction", "Ord": "ordinal"},
    "Person": {"1": "1st person", "2": "2nd person", "3": "3rd person"},
    "Polarity": {"Neg": "negative", "Pos": "affirmative"},
    "Poss": {"Yes": "possessive"},
    "PronType": {
        "Art": "article",
        "Dem": "demonstrative",
        "Ind": "indefinite",
        "Int": "interrogative",
        "Neg": "negative",
        "Prs": "personal",
        "Rcp": "reciprocal",
        "Rel": "relative",
        "Tot": "total",
    },
    "Reflex": {"Yes": "reflexive"},
    "Tense": {"Fut": "future", "Imp": "imperfect", "Past": "past", "Pres": "present"},
    "Typo": {"Yes": "misspelt"},
    "VerbForm": {
        "Fin": "finite",
        "Ger": "gerund",
        "Inf": "infinitive",
        "Part": "participle",
        "Sup": "supine",
    },
    "Voice": {"Act": "active", "Mid": "middle", "Pass": "passive"},
}


def _feature_in_words(feature: str) -> str:
    name, _, values = feature.partition("=")
    words = [FEATURES.get(name, {}).get(value, "") for value in values.split(",")]
    return " or ".join(words) if all(words) else ""


@lru_cache(4096)
def describe(tag: str) -> str:
    upos, _, feats = tags.fields(tag)
    words = [PARTS_OF_SPEECH.get(upos), *map(_feature_in_words, feats.split("|"))]
    return ", ".join(filter(None, words))
