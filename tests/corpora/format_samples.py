"""A sample of every format. One that can be written needs no entry: it gets the story."""

import io
import zipfile
from functools import cache

import docx
from udtools import Validator

from corpora import formats
from corpora.formats import FORMATS


def tabbed(text):
    """Two spaces stand for a tab, and `~` for an empty cell."""
    return text.replace("  ", "\t").replace("~", "")


STORY = tabbed("""\
# newdoc id = first
# meta::genre = tale & "more"
# sent_id = 1
# text = Één café, zegik.
1  Één  één  NUM  TW(hoofd,prenom)  _  2  nummod  2:nummod  _
2  café  café  NOUN  N(soort,ev)  Number=Sing  4  obj  4:obj  Gloss=pub|SpaceAfter=No
3  ,  ,  PUNCT  LET()  _  2  punct  2:punct  _
4  zegik  zeggen  VERB  WW(pv,tgw)  _  0  root  0:root  SpaceAfter=No
5  .  .  PUNCT  LET()  _  4  punct  4:punct  _

# sent_id = 2
# text = Zij roept " =) " ernaar.
# text_en = a=b
# a note
1  Zij  zij  PRON  VNW(pers)  _  2  nsubj  2:nsubj|2.1:nsubj  _
2  roept  roepen  VERB  WW(pv,tgw)  _  0  root  0:root  _
2.1  roept  roepen  VERB  _  _  _  _  2:conj  CopyOf=2
3  "  "  PUNCT  LET()  _  4  punct  4:punct  _
4  =)  =)  SYM  SPEC(symb)  _  2  obj  2:obj  _
5  "  "  PUNCT  LET()  _  4  punct  4:punct  _
6-7  ernaar  _  _  _  _  _  _  _  SpaceAfter=No
6  er  er  ADV  BW()  _  2  obl  2:obl  _
7  naar  naar  ADP  VZ(fin)  _  6  case  6:case  _
8  .  .  PUNCT  LET()  _  2  punct  2:punct  _

# newpar
# sent_id = 3
# text = Niemand kijkt.
1  Niemand  niemand  PRON  VNW(onbep)  _  2  nsubj  2:nsubj  _
2  kijkt  kijken  VERB  WW(pv,tgw)  _  0  root  0:root  SpaceAfter=No
3  .  .  PUNCT  LET()  _  2  punct  2:punct  _

# newdoc id = second
# sent_id = 4
# text = Daarna viel de avond.
1  Daarna  daarna  ADV  BW()  _  2  advmod  2:advmod  _
2  viel  vallen  VERB  WW(pv,verl)  _  0  root  0:root  _
3  de  de  DET  LID(bep)  _  4  det  4:det  _
4  avond  avond  NOUN  N(soort,ev)  Number=Sing  2  nsubj  2:nsubj  SpaceAfter=No
5  .  .  PUNCT  LET()  _  2  punct  2:punct  _

""")
FROG = tabbed("""\
1  Één  één  [een]  TW(hoofd,prenom)  0.900000  O  B-NP  2  det
2  café  café  [café]  N(soort,ev)  0.990000  O  I-NP  3  su
3  valt  vallen  [val][t]  WW(pv,tgw)  0.800000  O  B-VP  0  ROOT
4  in_handen  in_hand  [in]_[hand][en]  VZ(init)_N(soort,mv)  0.750000  O_O  B-PP_B-NP  3  svp
5  .  .  [.]  LET()  1.000000  O  O  4  punct

1  Niemand  niemand  [niemand]  VNW(onbep)  0.999000  O  B-NP  2  su
2  kijkt  kijken  [kijk][t]  WW(pv,tgw)  0.998000  O  B-VP  0  ROOT
3  .  .  [.]  LET()  1.000000  O  O  2  punct

""")


def opened(content, name="f.tsv", **settings):
    data = content.encode() if isinstance(content, str) else content
    return formats.open_bytes(name, data, settings)


def story():
    return opened(STORY, "story.conllu").read()


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_document(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


_OWN = {
    "conllu": STORY.encode,
    "frog": FROG.encode,
    "docx": lambda: word_document(*(passage.text() for passage in story())),
}


@cache
def sample(name):
    return _OWN[name]() if name in _OWN else FORMATS[name].render(story(), "story")


def opened_sample(name, data=None):
    return opened(sample(name) if data is None else data, "sample" + FORMATS[name].suffixes[0])


@cache
def _validator(level):
    return Validator(level=level, output=None)


def ud_errors(data, level=1):
    file = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    state = _validator(level).validate_file_handle(file)
    return [str(incident) for incident in state.error_tracker if not state.passed()]


def exported(editor):
    return editor.source.write(editor.passages()).decode()
