"""The employer's details, for the files and boards that lack them."""

from pydantic import Field

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import Settings, WebAddress, widget


class Company(Settings):
    name: str | None = Field(None, min_length=1, title="Company name")
    url: WebAddress | None = Field(None, title="Website", json_schema_extra=widget("text", placeholder="https://"))
    logo: WebAddress | None = Field(None, title="Logo URL", json_schema_extra=widget("text", placeholder="https://"))

    def given(self) -> Document:
        return {key: value for key, value in (("name", self.name), ("url", self.url), ("logo", self.logo)) if value}

    def put_on(self, job: Document) -> Document:
        if not (given := self.given()):
            return job
        own = job.get("company")
        own = own if isinstance(own, dict) else {"name": own or None, "url": None, "logo": None}
        return job | {"company": own | given}
