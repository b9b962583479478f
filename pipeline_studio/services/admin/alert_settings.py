"""The alert webhook's settings."""

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import TryAgain, UserError
from pipeline_studio.services.admin.sealed_settings import SealedSettings
from pipeline_studio.sync.schedule.alerts import ALERTS_SETTING, Alerts

ALERT_SETTINGS = SealedSettings(ALERTS_SETTING, "Alerts", Alerts)
alert_form, save_alert_settings = ALERT_SETTINGS.shown, ALERT_SETTINGS.save


def send_test_alert(values: Document) -> str:
    try:
        ALERT_SETTINGS.parsed(values).post("test", "Test", "test", "Alerts will arrive here.")
    except TryAgain as error:
        raise UserError(str(error)) from None
    return "The webhook accepted a test alert."
