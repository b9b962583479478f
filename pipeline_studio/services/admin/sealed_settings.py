"""Settings of the whole installation that hold secrets."""

from dataclasses import dataclass

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import Settings
from pipeline_studio.services.stored_settings import StoredSettings
from pipeline_studio.services.views import Form
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.settings import read_setting, write_setting


@dataclass(frozen=True)
class SealedSettings[SettingsT: Settings]:
    name: str
    label: str
    model: type[SettingsT]

    def shown(self) -> Document:
        return self._stored().shown()

    def form(self) -> Form:
        return Form(layout=self.model.model_json_schema(), values=self.shown())

    def parsed(self, values: Document) -> SettingsT:
        return self._stored().updated(self.model, values, self.label)[0]

    def save(self, values: Document) -> None:
        _, stored = self._stored().updated(self.model, values, self.label)
        with writing() as session:
            write_setting(session, self.name, stored.sealed)

    def _stored(self) -> StoredSettings:
        with reading() as session:
            return StoredSettings(read_setting(session, self.name) or {})
