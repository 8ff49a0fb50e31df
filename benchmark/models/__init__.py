from benchmark.models.datasets import Dataset, StoredCase
from benchmark.models.images import StoredImage
from benchmark.models.published import PublishedScore
from benchmark.models.queue import Attempt, Call, Endpoint, Job, JobModel, Worker
from benchmark.models.runs import CaseRun, Judgement, Run, RunJudge
from benchmark.models.tasks import SentForm, Task
from benchmark.models.uploads import FilePart, Import, ImportFile
from benchmark.models.versions import AnchorCase, Anchoring, Audit

__all__ = [
    "AnchorCase",
    "Anchoring",
    "Attempt",
    "Audit",
    "Call",
    "CaseRun",
    "Dataset",
    "Endpoint",
    "FilePart",
    "Import",
    "ImportFile",
    "Job",
    "JobModel",
    "Judgement",
    "PublishedScore",
    "Run",
    "RunJudge",
    "SentForm",
    "StoredCase",
    "StoredImage",
    "Task",
    "Worker",
]
