"""The model list of the AI node's form."""

from fastapi import APIRouter

from pipeline_studio.common.documents import Document
from pipeline_studio.engine.ai.endpoint import Model, catalogue
from pipeline_studio.sync.ai.session import current_endpoint

router = APIRouter()


@router.get("/models")
def list_models() -> list[Document]:
    models = sorted((catalogue(current_endpoint()) or {}).values(), key=lambda model: model.id)
    return [{"id": each.id, "name": each.name, "price": _price(each), "warning": _warning(each)} for each in models]


def _price(model: Model) -> str:
    if not model.price:
        return "No listed price"
    prompt, completion = (f"${rate * 1e6:,.2f}" for rate in model.price[:2])
    return f"{prompt} in, {completion} out, per million tokens"


def _warning(model: Model) -> str:
    if model.retires_on:
        return f"This model is retired as of {model.retires_on[:10]}. Choose another."
    return (
        ""
        if model.takes("structured_outputs")
        else "This model does not enforce a schema, so more answers may fail the check."
    )
