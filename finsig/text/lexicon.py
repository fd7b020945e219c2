"""Kinds of word that matter in a financial report."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = word_set("a an the this that these those our its their such any each all some other certain s")
PREPOSITIONS = word_set(
    """of to in on at by for from with as into under over between during through about after before upon per
    within against"""
)
CONJUNCTIONS = word_set("and or but which who when while if than because although however where whether also")
AUXILIARIES = word_set("is are was were be been being has have had do does did we it they there")
MODALS = word_set("will would may might can could should shall must expect expects believe believes anticipate")
FUNCTION_WORDS = ARTICLES | PREPOSITIONS | CONJUNCTIONS | AUXILIARIES

NEGATIONS = word_set("not no never neither nor none cannot unable without longer")
UP = word_set(
    """increase increased increases increasing higher rose rise rising grew grow growth growing improved improvement
    improve improves improvements gain gains favorable favorably positive positively stronger strong strength
    strengthening up above provided benefit benefited profit expanded expansion accelerated exceeded surplus"""
)
DOWN = word_set(
    """decrease decreased decreases decreasing lower fell fall falling declined decline declines declining reduced
    reduction reductions reduce worsened deteriorated deterioration loss losses unfavorable unfavorably negative
    negatively adverse adversely weaker weak weakness weakening down below used dropped drop contracted slowed
    deficit"""
)
# These words only hold an MD&A's sentences together, so a change in them means nothing.
FILLER = word_set(
    """primarily mainly principally approximately compared comparison respectively related relating relates due
    result resulted resulting reflecting reflects attributable driven partially offset offsetting including included
    includes include associated company addition additionally total well part based following versus prior
    comparable same connection regarding respect discussed described see note"""
)
PERIOD_WORDS = word_set("year years fiscal ended ending period periods quarter quarters months current last annual")
