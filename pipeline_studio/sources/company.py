"""The employer's details, for the files and boards that lack them."""

from pydantic import Field

from pipeline_studio.common.documents import Document
from pipeline_studio.common.settings import Settings, WebAddress, widget
from pipeline_studio.sources.base import Source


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


class SourceWithCompany(Source):
    """A type that takes this on names `Source` as a base too, as the registry finds only direct subclasses."""

    company: Company | None = Field(
        None,
        title="Company",
        description="A name, url and logo for every job. Each one given replaces the job's own.",
    )

    def completed(self, job: Document) -> Document:
        return self.company.put_on(job) if self.company else job

    def job_settings(self) -> object:
        return [super().job_settings(), self.company and self.company.given()]
