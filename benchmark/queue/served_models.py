"""Noticing that a server answers with another model than a job's name stands for."""

import re

from benchmark.models import Call, JobModel

_SNAPSHOT = re.compile(r"[-:@](?:latest|\d{4}-\d\d-\d\d|\d{8}|\d{3,4})$")


def check_served_model(call: Call, served: str) -> str:
    """Why a reply from the model `served` cannot count as the call's, or "" if it can.

    The first reply that counts says which model the name stands for. Hold the job's lock.
    """
    model = JobModel.objects.select_related("endpoint").get(pk=call.model_id)
    if not served or served == model.served_model:
        return ""
    if model.served_model:
        return (
            f"{model.name} was answered by {model.served_model}, and now by {served}. "
            "Serve the first again, or give the new one a name of its own."
        )
    others = JobModel.objects.filter(endpoint=model.endpoint_id, served_model=served)
    for other in others.exclude(name=model.name):
        if not (_is_named_by(model, served) and _is_named_by(other, served)):
            return (
                f"{model.name} and {other.name} are both answered by {served}. "
                "Serve each its own model, or use one name."
            )
    JobModel.objects.filter(pk=model.pk).update(served_model=served)
    return ""


def _is_named_by(model: JobModel, served: str) -> bool:
    """As `gpt-4.1` is by `gpt-4.1-2025-04-14`: an alias, which misleads nobody."""
    asked, said = (
        _SNAPSHOT.sub("", each.casefold().rpartition("/")[2])
        for each in (model.spec.served_name, served)
    )
    return asked == said
