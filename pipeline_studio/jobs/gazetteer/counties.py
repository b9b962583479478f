"""The counties that follow a town in British addresses. ISO 3166-2 lacks many of them."""

from pipeline_studio.jobs.gazetteer import folded

_NAMES = """Aberdeenshire, Argyll, Ayrshire, Bedfordshire, Berkshire, Buckinghamshire, Cambridgeshire, Carmarthenshire,
    Cheshire, Cornwall, County Antrim, County Down, County Durham, Cumbria, Denbighshire, Derbyshire, Devon, Dorset,
    Dunbartonshire, East Lothian, East Sussex, East Yorkshire, Essex, Fife, Flintshire, Glamorgan, Gloucestershire,
    Gwent, Gwynedd, Hampshire, Herefordshire, Hertfordshire, Isle of Wight, Kent, Lanarkshire, Lancashire,
    Leicestershire, Lincolnshire, Merseyside, Middlesex, Midlothian, Monmouthshire, Norfolk, North Yorkshire,
    Northamptonshire, Northumberland, Nottinghamshire, Oxfordshire, Pembrokeshire, Perthshire, Powys, Renfrewshire,
    Rutland, Shropshire, Somerset, South Yorkshire, Staffordshire, Suffolk, Surrey, Sussex, Tyne and Wear,
    Warwickshire, West Lothian, West Midlands, East Midlands, West Sussex, West Yorkshire, Wiltshire, Worcestershire,
    Yorkshire"""
_BY_KEY = {folded(name): " ".join(name.split()) for name in _NAMES.split(",")}


def british_county(name: str) -> str | None:
    return _BY_KEY.get(folded(name))
