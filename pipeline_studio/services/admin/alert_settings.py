"""The alert webhook's settings."""

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import TryAgain, UserError
from pipeline_studio.common.settings import parse_settings
from pipeline_studio.services import adapters
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.secrets import sealed, unsealed
from pipeline_studio.store.settings import read_setting, write_setting
from pipeline_studio.sync.schedule.alerts import ALERTS_SETTING, Alerts


def alert_form() -> Document:
    return adapters.for_form(_stored())


def save_alert_settings(values: Document) -> None:
    alerts = _parsed(values)
    with writing() as session:
        write_setting(session, ALERTS_SETTING, sealed(alerts))


def send_test_alert(values: Document) -> str:
    try:
        _parsed(values).post("test", "Test", "test", "Alerts will arrive here.")
    except TryAgain as error:
        raise UserError(str(error)) from None
    return "The webhook took a test alert."


def _parsed(values: Document) -> Alerts:
    return parse_settings(Alerts, unsealed(_stored()) if values == alert_form() else values, "Alerts")


def _stored() -> Document:
    with reading() as session:
        return read_setting(session, ALERTS_SETTING) or {}
