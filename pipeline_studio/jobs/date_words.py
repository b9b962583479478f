"""The words of written dates, in English, German, French, Spanish, Portuguese, Dutch and Italian."""

MONTH_NAMES = [
    tuple(names.split())
    for names in (
        "jan january januar jänner jän janvier janv enero ene janeiro januari gennaio gen",
        "feb february februar février févr fév fevrier febrero fevereiro fev februari febbraio",
        "mar march märz mär mrz maerz mars marzo março maart mrt",
        "apr april avril avr abril abr aprile",
        "may mai mayo maio mei maggio mag",
        "jun june juni juin junio junho giugno giu",
        "jul july juli juillet juil julio julho luglio lug",
        "aug august août aout agosto ago augustus",
        "sep sept september septembre septiembre setembro set settembre",
        "oct october oktober okt octobre octubre outubro out ottobre ott",
        "nov november novembre noviembre novembro",
        "dec december dezember dez décembre déc decembre diciembre dic dezembro dicembre",
    )
]
FILLER_WORDS = ["de", "del", "den", "le", "er", "um", "uhr", "à", "às", "om", "alle", "ore", "las"]

# Only the names of one zone. CST and BST have others too, but feeds mean these.
ZONE_HOURS: dict[str, float] = {
    name: hours
    for hours, names in {
        -10: "HST",
        -9: "AKST",
        -8: "PST AKDT",
        -7: "MST PDT",
        -6: "CST MDT",
        -5: "EST CDT",
        -4: "EDT",
        -3: "BRT",
        0: "UT UTC GMT Z WET",
        1: "CET MET MEZ BST WEST WAT",
        2: "CEST MEST MESZ EET SAST",
        3: "EEST MSK EAT",
        8: "SGT HKT AWST",
        9: "JST KST",
        9.5: "ACST",
        10: "AEST",
        10.5: "ACDT",
        11: "AEDT",
        12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}
