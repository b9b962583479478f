"""What publishers call each job field, in English, German, French, Spanish, Portuguese, Dutch and Italian."""

import re
from functools import lru_cache

from anyascii import anyascii

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_REMARK = re.compile(r"(?<=\w) *\([^()]*\)")
# Words that change nothing: “job_title_text” and “Titre du poste” are “title” and “titre”.
_FILLER_WORDS = """job jobs posting listing offer opening vacancy position role ad advert poste offre emploi oferta
    puesto empleo vacante annonce anuncio anzeige stellen
    vaga vacature stelle the of de du des d l la le del da do der van text txt raw formatted display label
    libelle value rendered full plain html str string primary main at on am en em op utc iso info details detail"""
_FILLERS = frozenset(_FILLER_WORDS.split())

# The best name first. Each is written without spaces, case, accents and fillers.
_NAMES = {
    "id": """id jobid identifier uuid guid uniqid uniqueid partnerid jobkey key jk referencenumber referenceid reference
        ref refno refnr refnumber referenz referenznummer referencia referentie kennung kennziffer identifiant
        identificador shortcode requisitionid reqid requisitionnumber externalid idoffre idoferta codigo code stellenid
        cod ndeg vacaturenummer nummer nr number no numero num slug""",
    "title": """title jobtitle titel stellentitel jobtitel stellenbezeichnung intitule titre titulo titolo functietitel
        vacaturetitel position positionname jobname openingname postingname rolename role poste puesto cargo vaga stelle
        functie vacature vacancy vacancyname designation bezeichnung berufsbezeichnung headline name nom nome nombre
        naam job beruf oferta offre""",
    "description": """description jobdescription descriptionhtml contenthtml beschreibung stellenbeschreibung
        descriptif descripcion descricao descrizione omschrijving functieomschrijving vacaturetekst beschrijving content
        contenu contenido conteudo inhalt body desc jd text texte texto tekst details summary resume resumen resumo
        aufgaben missions responsibilities shortdescription descriptionshort snippet excerpt teaser abstract""",
    "company.name": """companyname company employername employer hiringorganizationname hiringorganization
        hiringcompanyname hiringcompany organizationname organisationname organization organisation orgname org
        firmenname firma unternehmen unternehmensname arbeitgeber entreprisenom nomentreprise entreprise societe
        employeur raisonsociale nombreempresa empresanombre nomeempresa empresanome empresa compania empregador
        empleador azienda bedrijfsnaam bedrijf werkgever organisatie advertisername advertiser businessname agencyname
        agency subcompany companytitle brand anunciante""",
    "company.url": """companyurldirect companywebsite companyhomepage companyurl employerwebsite employerurl
        hiringorganizationsameas hiringorganizationurl organizationurl companylink entrepriseurl""",
    "company.logo": """companylogo companylogourl logo logourl employerlogo hiringorganizationlogo organizationlogo
        logophotourl entrepriselogo firmenlogo""",
    "apply_url": """applyurl applylink applicationurl applicationlink urldirect url link lien enlace href permalink
        redirecturl absoluteurl canonicalurl externalurl careersurl hostedurl publicurl weburl pageurl shareurl viewurl
        urlpostulation urlorigine origineurlorigine bewerbungslink stellenlink sollicitatielink apply uri sourceurl""",
    "published_at": """publishedat published dateposted posteddate posted datepublished publisheddate publishdate
        publicationdate pubdate firstpublished postdate releaseddate originallistedtime listedtime listed listeddate
        postedtime veroffentlicht veroeffentlicht veroffentlichungsdatum datepublication publie fechapublicacion
        publicado publicada datapublicacao publicatiedatum geplaatst plaatsingsdatum date datum fecha data created
        createddate datecreated creationdate datecreation createdtime erstellt fechacreacion datacriacao pubtime epoch
        updated updateddate lastupdated modified datemodified""",
    "expires_at": """expires expiry expirydate expirationdate expiration expiredate expirytime dateexpires validthrough
        validuntil validto closingdate closedate closes close deadline applicationdeadline applyby advertisetodatetime
        bewerbungsfrist gultigbis ablaufdatum frist dateexpiration datelimite datecloture fechalimite fechacaducidad
        fechacierre fechavencimiento datalimite dataexpiracao validade sluitingsdatum vervaldatum scadenza""",
    "location": """locations location locationname locationsname worklocation worklocations alllocations standort
        standorte arbeitsort einsatzort lieutravail lieu localisation ubicacion localizacion lugar lugartrabajo
        localizacao localtrabalho local locatie standplaats werklocatie sede luogo candidaterequiredlocation place
        offices office address adresse geo loc""",
    "location.city": """city cityname locationcity addresslocality addresscity locality town stadt ort ville commune
        ciudad poblacion localidad municipio cidade localidade stad plaats citta""",
    "location.state": """state statename locationstate addressregion addressstate stateprovince province statecode
        bundesland kanton provincia estado uf provincie region locationregion regiao regio county""",
    "location.country": """countrycode country countryname locationcountry locationcountrycode addresscountry countryiso
        land pays pais paese""",
    "more_locations": "additionaloffices additionallocations secondarylocations otherlocations",
    "tags": """tags categories category categoryname department departments departmentname team function skills
        kategorie abteilung bereich categorie categoria categorias departamento afdeling classification""",
    "is_remote": """isremote remote remoteallowed remotework remoteok telecommuting telecommute locationremote
        workfromhome homeoffice teletravail teletrabajo remoto thuiswerken""",
    "is_hybrid": "hybrid ishybrid locationhybrid",
    "workplace": """workplace workplacetype workplacetypes workplacetypecode remotetype remotestatus locationtype
        workmodel workmode workarrangement worksetting arbeitsmodell modalidad modalidade modelotrabalho""",
    "employment_type": """employmenttype employmenttypes employmenttypecode typeemployment employmentstatus type types
        worktype contracttype contract contracttime timetype commitment schedule workinghours hours anstellungsart
        beschaftigungsart vertragsart arbeitszeit typecontrat contrat dureetravail tipocontrato contrato jornada
        jornadalaboral tipo regime regimecontratacao dienstverband contracttypes""",
    "compensation": """salary salaries basesalary salaryrange compensation pay payrange salaryinformation
        salarydescription wage remuneration gehalt vergutung lohn jahresgehalt salaire salario sueldo remuneracion
        remuneracao faixasalarial salaris loon stipendio salaryestimate rate""",
    "compensation.min": """salarymin minsalary minimumsalary salaryminimum salaryfrom salarylow minamount paymin minpay
        compensationmin salaryrangemin salaryrangefrom annualsalarymin gehaltmin gehaltvon gehaltab mingehalt salairemin
        salaireminimum salariomin salariominimo salariodesde salarismin minsalaris""",
    "compensation.max": """salarymax maxsalary maximumsalary salarymaximum salaryto salaryhigh maxamount paymax maxpay
        compensationmax salaryrangemax salaryrangeto annualsalarymax gehaltmax gehaltbis maxgehalt salairemax
        salairemaximum salariomax salariomaximo salariohasta salarismax maxsalaris""",
    "compensation.currency": """salarycurrency currency currencycode salarycurrencycode paycurrency compensationcurrency
        wahrung devise moneda moeda valuta""",
    "compensation.period": """salaryperiod payperiod salaryinterval interval salaryunit salaryfrequency payfrequency
        salarytype compensationperiod period per zeitraum periode periodo""",
    "source": "source site board",
}
RANKS = {field: {name: rank for rank, name in enumerate(names.split())} for field, names in _NAMES.items()}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """`job:Reference_ID` is `referenceid`."""
    return name.rpartition(":")[2].strip().lower().replace("_", "").replace("-", "")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Without an XML prefix or a remark in brackets."""
    name = _REMARK.sub("", name if " " in name else name.rpartition(":")[2])
    return tuple(word.lower() for word in _WORD.findall(anyascii(name[:200])))


@lru_cache(maxsize=16_384)
def rank(field: str, words: tuple[str, ...]) -> int | None:
    """How well a name fits the field, where 0 is best."""
    whole = "".join(words)
    spellings = whole, "".join(word for word in words if word not in _FILLERS), whole.removeprefix("job")
    return next((RANKS[field][each] for each in spellings if each in RANKS[field]), None)


def looks_like_job(value: object, other_fields: int = 1) -> bool:
    """Whether it has a title, and this many more fields that jobs have and a list of departments would not."""
    if not isinstance(value, dict):
        return False
    names = [words_of(key) for key in value]
    titles = [found for each in names if (found := rank("title", each)) is not None]
    telling = ("description", "company.name", "apply_url", "published_at", "location", "location.city", "compensation")
    others = sum(any(rank(field, each) is not None for each in names) for field in telling)
    if titles and others >= other_fields + (min(titles) >= RANKS["title"]["name"]):
        return True
    inner = [each for each in value.values() if isinstance(each, dict)]  # as in {"node": {...}}
    return len(inner) <= 2 and any(looks_like_job(each, max(other_fields, 1)) for each in inner)
