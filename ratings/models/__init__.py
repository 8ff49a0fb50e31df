from ratings.models.judges import Judge
from ratings.models.people import Attempt, Consent, Invitation, Mail, Rater
from ratings.models.reports import StoredReport
from ratings.models.study import AuditEntry, ConsentVersion, Item, JudgeScore, Response, Study
from ratings.models.work import Adjudication, Assignment, Rating

__all__ = [
    "Adjudication",
    "Assignment",
    "Attempt",
    "AuditEntry",
    "Consent",
    "ConsentVersion",
    "Invitation",
    "Item",
    "Judge",
    "JudgeScore",
    "Mail",
    "Rater",
    "Rating",
    "Response",
    "StoredReport",
    "Study",
]
