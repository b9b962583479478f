"""The words that tell whether an amount is the job's pay."""

import re
from functools import lru_cache
from typing import Literal, cast

Cue = Literal["pay", "total", "hint", "extra", "other"]

SALARY_STEMS = "salar|salár|salair|rémun|remuner|gehalt|vergütung|wynagrodz|retribuz|sueldo|stipendio|שכר"
_WORDS = {
    # The pay itself.
    "pay": rf"\w*(?:{SALARY_STEMS})\w*|base|basic|pay|payrate|wages?|compensation|compensated|comp|rates?|ctc"
    r"|fixe|fixum"
    r"|\w*lohn|\w*entgelt|bezahlung|verdienst|stundensatz|tagessatz|taux|tjm|gratification|smic|\w*loon|\w*tarief"
    r"|retribuci[oó]n|sba|vencimento|ral|compenso|stawk[aięi]|zarobki|pensj[aię]|płac[aęy]|widełki"
    r"|\w*l[öø]nn?(?:en|es|a)?|platov\w+"
    r"|\w*palkka\w*|\w*palk|töötasu|mzd[auy]|mzdov\w+|plat|odměna|fizetés\w*|(?:óra|havi|alap)?bér|bérezés|bruttó|nettó"
    r"|atlygi\w+|užmokestis|alga|atalgojums|pla[ćč]a|plata|maaş\w*|ücret|μισθ\w+|αποδοχές|μ[ει]+κτά"
    r"|заплата|възнаграждение|плата|зарплата|зп|оклад|משכורת|給与|年収|月給|時給"
    r"|gross|brute?s?|brutto|brut[oa]s?|lord[ioa]|netto|ברוטו",
    # Pay with commission in it.
    "total": r"ote|otes|ontarget|totalcomp|earnings?|package",
    # Enough only for an amount of the size of a wage.
    "hint": r"ranges?|band|earn|make|paid|pays|paying|offer|offering|offers|cash|net|nets|payé\w*|verdien\w*"
    r"|oferujemy|circa",
    # Bonuses and perks.
    "extra": r"bonus\w*|commissions?|variable|equity|stocks?|rsus?|options|shares|incentives?|signing|signon|tips"
    r"|differential|premiums?|overtime|primes?|prämie\w*|provision|\w*zuschl[aä]g\w*|\w*zulage\w*|premi[aeo]"
    r"|bono|מענק|בונוס\w*"
    r"|additional|extra|stipends?|allowances?|budgets?|reimburs\w+|relocation|referrals?|credits?|vouchers?"
    r"|discounts?|perks?"
    r"|match|matching|matched|contributions?|coverage|deductible|pension|retirement|hsa|fsa|hra|tuition|loans?"
    r"|wellbeing|gym|lunch(?:es)?|meals?|commuter|setup|fertility"
    r"|adoption|donations?|gifts?|prizes?|awards?|grants?|subsid\w+|expenses?|costs?|fees?|prices?|fines?|penalt\w+"
    r"|indemni\w+|tickets?|titres?|chèques?|paniers?|repas|mutuelle|frais|rembours\w+|forfait|participation"
    r"|intéressement"
    r"|cooptation|parrainage|\w*zuschuss|\w*budget|\w*gutschein\w*|\w*pauschale|\w*geld|\w*vergoeding|presupuesto|ayuda"
    r"|subsídio|vale|auxílio|buoni|dofinansowanie|budżet|dodatek"
    r"|\w*bidrag|\w*tillägg|\w*tillegg|\w*tillæg|příspěvek|stravenk\w+|cafeteria|бонус\w*|прем[иі]\w+",
    # The business, or no money at all.
    "other": r"learning|education(?:al)?|fitness|wellness|equipment|insurance|rais(?:ed|ing)|fund|funds|funding"
    r"|backed|invest(?:ed|ments?|ors)|valu(?:ed?|es|ation)|worth|revenues?|turnover|profits?"
    r"|arr|mrr|acv|tcv|aum|gmv|asp|quotas?|deals?|contracts|bookings|pipeline|spend\w*|spent|sav(?:e[ds]?|ings?)"
    r"|assets|portfolios?|transactions?|purchases?|accounts|projects|sales|sell|selling|sold|closing|closed|generat\w+"
    r"|customers|clients|users|members|employees|people|companies|businesses|followers|subscribers|downloads|miles|km"
    r"|capital|franchise|apport|chiffre|levée|kilom\w+|umsatz|omzet|facturación|fatturato",
}
_CUE = re.compile("|".join(f"(?P<{cue}>{words})" for cue, words in _WORDS.items()))
_PHRASES = {
    "ontarget": r"on[- ]?(?:target|track) (?:earnings?|compensation|pay)",
    "totalcomp": r"total (?:\w+ ){0,2}?(?:compensation|comp|pay|rewards?)",
    "bonus": r"(?:variable|incentive|bonus|equity|commission) (?:compensation|comp|pay|rate)",
    "pay": r"(?:be|are|get) paid(?= between| from| up to| ?$)",
    "coverage": r"(?:times|\dx|% of) (?:your |the )?(?:annual )?(?:base )?(?:salary|pay)",
    "customers": r"(?:customer|user|client|install)s? (?:base|pays?)",
    "": r"(?:new|full.time|based|all|for) employees|forfait jours?"
    r"|(?:competitive|generous|attractive|great) (?:base )?(?:pay|salary|compensation)(?=,| and | with | plus | [+&])",
}
_PHRASE = re.compile("|".join(f"({phrase})" for phrase in _PHRASES.values()))


@lru_cache(maxsize=20_000)
def cue_of(word: str) -> Cue | None:
    match = _CUE.fullmatch(word)
    return cast(Cue, match.lastgroup) if match else None


def with_phrases_joined(text: str) -> str:
    """For text in lower case: "total compensation" becomes one word, which is not "compensation"."""
    names = list(_PHRASES)
    return _PHRASE.sub(lambda match: names[(match.lastindex or 1) - 1], text)
